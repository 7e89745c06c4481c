//! What has been spent, and whether another call may start.

use tokio::sync::watch;

#[derive(Clone, Copy, Debug, Default)]
pub struct Spending {
    pub dollars: f64,
    pub calls: u64,
    /// Calls whose price is unknown.
    pub unpriced: u64,
    /// The most that the calls in flight can cost.
    reserved: f64,
    reservations: usize,
}

impl Spending {
    /// Such as `$0.04`. A cost that is unknown is never shown as zero.
    pub fn label(&self) -> String {
        let digits = if self.dollars > 0.0 && self.dollars < 0.1 { 4 } else { 2 };
        match self.unpriced {
            0 => format!("${:.digits$}", self.dollars),
            _ if self.dollars == 0.0 => "cost unknown".into(),
            _ => format!("over ${:.digits$}", self.dollars),
        }
    }
}

pub struct Budget {
    limit: Option<f64>,
    spending: watch::Sender<Spending>,
}

pub struct Reservation<'a> {
    budget: &'a Budget,
    dollars: f64,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.budget.spending.send_modify(|spending| {
            spending.reservations -= 1;
            spending.reserved -= self.dollars;
        });
    }
}

impl Budget {
    pub fn new(limit: Option<f64>) -> Self {
        Self { limit, spending: watch::Sender::default() }
    }

    pub fn is_limited(&self) -> bool {
        self.limit.is_some()
    }

    pub fn spending(&self) -> Spending {
        *self.spending.borrow()
    }

    /// Waits while the calls in flight could use up the rest, so that at most one call goes past the
    /// limit. `None` once it is spent.
    pub async fn reserve(&self, dollars: f64) -> Option<Reservation<'_>> {
        let limit = self.limit.filter(|_| dollars > 0.0).unwrap_or(f64::INFINITY);
        let mut changes = self.spending.subscribe();
        while self.spending().dollars < limit {
            let admitted = self.spending.send_if_modified(|spending| {
                let reserved = if spending.reservations == 0 { 0.0 } else { spending.reserved };
                let has_room = spending.dollars + reserved < limit;
                if has_room {
                    spending.reservations += 1;
                    spending.reserved = reserved + dollars;
                }
                has_room
            });
            if admitted {
                return Some(Reservation { budget: self, dollars });
            }
            changes.changed().await.ok()?;
        }
        None
    }

    /// A reply that is thrown away is billed all the same.
    pub fn waste(&self, dollars: f64) {
        self.spending.send_modify(|spending| spending.dollars += dollars);
    }

    pub fn spend(&self, cost: Option<f64>) {
        self.spending.send_modify(|spending| {
            spending.calls += 1;
            spending.dollars += cost.unwrap_or(0.0);
            spending.unpriced += u64::from(cost.is_none());
        });
    }
}
