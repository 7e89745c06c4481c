//! Files from the Hugging Face hub, kept in its standard cache.
