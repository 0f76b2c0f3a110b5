use bytesize::ByteSize;
use clap::builder::{ArgPredicate, BoolishValueParser};
use clap::{Args, ValueEnum};
use tickd_proto::v1::{self, RunPolicy};

/// How a scene starts, for `serve` and `load`.
#[derive(Args)]
pub struct PolicyFlags {
    /// Start paused, at tick 0
    #[arg(long, env = "TICKD_PAUSED", value_parser = BoolishValueParser::new())]
    paused: bool,
    /// Simulated seconds per wall second, from 0.01 to 10 [default: 1, or as the world has it]
    #[arg(long, env = "TICKD_RTF", value_name = "X", allow_negative_numbers = true)]
    rtf: Option<f64>,
    /// Who makes time pass. With --controller the default is client
    #[arg(long, env = "TICKD_DRIVER", default_value = "server")]
    #[arg(default_value_if("controllers", ArgPredicate::IsPresent, "client"))]
    driver: Driver,
    /// Whether ticks wait for the wall clock
    #[arg(long, env = "TICKD_RUN_MODE", default_value = "paced")]
    run_mode: RunMode,
    /// Threads that step the world; they never change a result [default: by its size]
    #[arg(long, env = "TICKD_THREADS", value_name = "N")]
    threads: Option<u32>,
    /// The memory that the world's history may take, for scrubbing and rewinding. 0 keeps none
    /// [default: as the world has it, or up to 256MiB if it has none]
    #[arg(long, env = "TICKD_HISTORY", value_name = "SIZE")]
    history: Option<ByteSize>,
    /// A controller that must join before any tick runs. May be given more than once
    #[arg(long = "controller", env = "TICKD_CONTROLLERS", value_name = "NAME", value_delimiter = ',')]
    pub controllers: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Driver {
    Server,
    Client,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum RunMode {
    Paced,
    HeadlessFast,
}

impl PolicyFlags {
    pub fn policy(&self) -> RunPolicy {
        let driver = match self.driver {
            Driver::Server => v1::Driver::Server,
            Driver::Client => v1::Driver::Client,
        };
        let run_mode = match self.run_mode {
            RunMode::Paced => v1::RunMode::Paced,
            RunMode::HeadlessFast => v1::RunMode::HeadlessFast,
        };
        RunPolicy {
            driver: driver.into(),
            run_mode: run_mode.into(),
            real_time_factor: self.rtf,
            paused: Some(self.paused),
            threads: self.threads,
            history_bytes: self.history.map(|it| it.as_u64()),
            ensure_history: Some(true),
        }
    }
}
