//! The three views, one for each question that a user has.

pub mod read;
pub mod results;
pub mod why;

use super::Launch;
use super::screen::Screen;

/// Makes the views, in the order of [`View`](super::session::View).
pub fn all(launch: &Launch) -> [Box<dyn Screen>; 3] {
    let results = results::ResultsView::new(launch.ablation);
    [Box::new(read::ReadView::new()), Box::<why::WhyView>::default(), Box::new(results)]
}
