//! Markdown and LaTeX as rows of terminal text, with a map back to the bytes they came from.
