//! What a binding sets and reads, and its opening.

use std::sync::Arc;

use tickd_engine::{Access, Selection};
use tickd_proto::Fault;
use tickd_proto::v1::{Moment, OpenBinding};

use crate::runner::Runner;
use crate::runner::controllers::Terms;
use crate::runner::steps::checked_seconds;

pub struct Binding {
    /// The same on each of its streams.
    pub id: String,
    pub act: Selection,
    pub observe: Selection,
    pub controller: Option<Terms>,
    pub(super) expiry: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct Observed {
    pub at: Moment,
    pub values: Vec<f64>,
    pub warnings: Vec<Fault>,
}

impl Binding {
    pub(super) fn name(&self) -> Option<&str> {
        self.controller.as_ref().map(|terms| terms.name.as_str())
    }
}

impl Runner {
    /// `id` is the request's, or one made up for a binding that gave none.
    pub fn open_binding(&mut self, id: String, open: &OpenBinding) -> Result<(Arc<Binding>, Observed), Fault> {
        self.check_unbatched()?;
        self.check_live()?;
        let binding = Arc::new(Binding {
            id,
            act: self.world.select("act", &open.act, Access::Write)?,
            observe: self.world.select("observe", &open.observe, Access::Read)?,
            controller: open.controller.as_ref().map(Terms::new).transpose().map_err(|it| it.within("controller"))?,
            expiry: open.expiry.map(|seconds| checked_seconds("expiry", seconds)).transpose()?,
        });
        let observed = match self.observe(&binding.observe) {
            // It may want to reset the world, or to hear how its last step ended.
            Err(_) if self.world.failure().is_some() => self.nothing_observed(&binding.observe),
            observed => observed?,
        };
        self.seat(&binding)?;
        Ok((binding, observed))
    }

    pub fn observe(&self, selection: &Selection) -> Result<Observed, Fault> {
        self.world.query(selection).map(|(at, values)| Observed { at, values, warnings: Vec::new() })
    }

    fn nothing_observed(&self, selection: &Selection) -> Observed {
        let warnings = self.world.check_sound().err().into_iter().collect();
        Observed { at: self.world.moment(), values: vec![f64::NAN; selection.names().len()], warnings }
    }
}
