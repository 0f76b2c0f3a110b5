//! Every RPC and every command, with plausible and extreme values mixed.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use prost_reflect::{DynamicMessage, MethodDescriptor, Value};
use tickd_client::v1::{StepPolicy, Timing};
use tickd_tests::Server;
use tonic::{Code, Status};

use crate::extremes::pick;
use crate::generator::Generator;
use crate::rpc;
use crate::stage::{self, Names, SCENES};
use crate::trial::{Trial, seeds, unless_refused};

const REQUESTS_FOR_A_SEED: usize = 40;
const WILDNESS: [f64; 6] = [0.0, 0.0, 0.02, 0.05, 0.15, 0.4];

/// These rightly last for as long as they are asked to, or wait for something. The test hangs up on them, and then
/// the world must answer again.
const OPEN_ENDED: [&str; 8] = ["Step", "Advance", "SingleStep", "Bind", "StepBatch", "Rollout", "Subscribe", "Rewind"];
const MAKE_WORLDS: [&str; 3] = ["CreateWorld", "CreateBatch", "LoadScene"];
const HANG_UP_AFTER: Duration = Duration::from_secs(1);

/// For each RPC or command: how many were sent, how many accepted, and the last refusal.
#[derive(Default)]
struct Tally(BTreeMap<String, (usize, usize, String)>);

impl Tally {
    fn count(&mut self, name: &str, outcome: Result<(), Status>) {
        let (sent, accepted, refusal) = self.0.entry(name.to_owned()).or_default();
        *sent += 1;
        match outcome {
            Ok(()) => *accepted += 1,
            Err(status) => *refusal = format!("{:.150}", status.message()),
        }
    }

    /// A test that is refused at the door shows nothing of what lies behind it.
    fn assert_mostly_accepted(&self, most_never_accepted: usize) {
        let (sent, accepted) = self.0.values().fold((0, 0), |sums, it| (sums.0 + it.0, sums.1 + it.1));
        self.0.iter().for_each(|(name, (sent, accepted, refusal))| println!("{name}: {accepted} of {sent}; {refusal}"));
        println!("in all: {accepted} of {sent}");
        if std::env::var_os("TICKD_SEEDS").is_none() {
            assert!(3 * accepted > sent, "only {accepted} of {sent} were accepted");
            let never = Vec::from_iter(self.0.iter().filter(|(_, it)| it.1 == 0));
            assert!(never.len() <= most_never_accepted, "teach the generator what these want: {never:#?}");
        }
    }
}

pub async fn send(trial: &mut Trial, method: &MethodDescriptor, requests: &[DynamicMessage]) -> Result<(), Status> {
    let channel = trial.channel.clone();
    let call = async {
        let call = rpc::call(&channel, method, requests);
        if !OPEN_ENDED.contains(&method.name()) {
            return call.await;
        }
        tokio::time::timeout(HANG_UP_AFTER, call).await.unwrap_or_else(|_| Err(Status::cancelled("hung up on")))
    };
    let what = requests.iter().fold(method.name().to_owned(), |what, request| format!("{what} {{{request}}}"));
    let outcome = trial.attempt(what, call).await;
    if let Err(status) = &outcome {
        assert!(!matches!(status.code(), Code::Internal | Code::Unknown | Code::Unavailable), "{status}");
    }
    outcome
}

async fn begin(trial: &mut Trial, seed: u64) -> Rng {
    trial.begin(seed);
    let mut rng = Rng::with_seed(seed);
    let step_policy = pick(&mut rng, &[StepPolicy::Fixed, StepPolicy::Fixed, StepPolicy::Scaled]).into();
    let (client, channel, scene) = (trial.client.clone(), trial.channel.clone(), SCENES[seed as usize % SCENES.len()]);
    let timing = Timing { step_policy, ..Default::default() };
    trial.attempt(format!("load {scene}, {timing:?}"), stage::set(&client, &channel, scene, timing)).await;
    rng
}

/// Its own thread describes a world, so this also shows that the last request has not left it stuck. A world that has
/// blown up is reset.
async fn look(trial: &mut Trial) -> Names {
    let world = trial.client.world("default");
    let looking = async {
        if !world.status().await?.failure.is_empty() {
            world.reset().await?;
        }
        Names::of(&world).await
    };
    unless_refused(trial.attempt("look".to_owned(), looking).await).unwrap_or_default()
}

#[tokio::test]
async fn no_command_hurts_the_server_or_a_neighbour() {
    let (mut trial, mut tally) = (Trial::new(Server::start(&["--paused"])).await, Tally::default());
    let step = rpc::methods().into_iter().find(|method| method.name() == "Step").unwrap();
    let command = rpc::descriptor("Command");
    // Spawn has as many fields as the others together.
    let kinds = Vec::from_iter(command.fields().chain(vec![command.get_field_by_name("spawn").unwrap(); 8]));
    for seed in seeds(0..24) {
        let mut rng = begin(&mut trial, seed).await;
        for _ in 0..REQUESTS_FOR_A_SEED {
            let (names, kind, wildness) = (look(&mut trial).await, pick(&mut rng, &kinds), pick(&mut rng, &WILDNESS));
            let mut request = DynamicMessage::new(step.input());
            let made = Generator::new(&mut rng, &names, wildness).with_only(&command, &kind);
            request.set_field_by_name("commands", Value::List(vec![Value::Message(made)]));
            request.set_field_by_name("ticks", Value::U64(rng.u64(..3)));
            tally.count(kind.name(), send(&mut trial, &step, &[request]).await);
        }
        look(&mut trial).await;
    }
    trial.finish().await;
    tally.assert_mostly_accepted(0);
}

/// Chance seldom makes one, and the request's other fields would then never be reached.
fn give_a_sound_scene(request: &mut DynamicMessage) {
    let mut source = DynamicMessage::new(rpc::descriptor("SceneSource"));
    source.set_field_by_name("builtin", Value::String("cartpole".into()));
    request.set_field_by_name("source", Value::Message(source));
    ["act", "observe", "start"].into_iter().for_each(|selectors| request.clear_field_by_name(selectors));
}

#[tokio::test]
async fn no_request_hurts_the_server_or_a_neighbour() {
    let (mut trial, mut tally) = (Trial::new(Server::start(&["--paused"])).await, Tally::default());
    let mut methods = rpc::methods();
    for seed in seeds(0..12) {
        let mut rng = begin(&mut trial, seed).await;
        methods.sort_by_key(MethodDescriptor::index);
        rng.shuffle(&mut methods);
        // Or most of what follows would be refused for want of a world.
        methods.sort_by_key(|method| method.name().starts_with("Delete"));
        for method in &methods {
            let (names, wildness) = (look(&mut trial).await, pick(&mut rng, &WILDNESS));
            let mut requests = Generator::new(&mut rng, &names, wildness).requests(method);
            if seed % 4 != 0 && MAKE_WORLDS.contains(&method.name()) {
                requests.iter_mut().for_each(give_a_sound_scene);
            }
            tally.count(method.name(), send(&mut trial, method, &requests).await);
        }
        look(&mut trial).await;
    }
    trial.finish().await;
    assert!(std::env::var_os("TICKD_SEEDS").is_some() || MAKE_WORLDS.iter().all(|name| tally.0[*name].1 > 0));
    // Chance makes no checkpoint file and names no joined controller, and some others depend on the wall clock.
    tally.assert_mostly_accepted(methods.len() / 8);
}
