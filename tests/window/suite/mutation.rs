//! Sends damaged copies of all that a window asks to a real server, which must answer each and live on.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::mem::discriminant;
use std::process::{Child, ChildStdout, Command, Stdio};

use eframe::egui::{Key, Modifiers};
use model::query::Query;
use model::{Failure, Priority};
use remote::wire::{self, Content, QueryId, Request, Response, SessionId};

use super::driver::Window;

struct Server {
    child: Child,
    responses: BufReader<ChildStdout>,
    asked: u64,
}

impl Server {
    fn start(window: &Window) -> Self {
        let mut command = Command::new("sh");
        // The cap on processor time only tells a hang from an answer.
        command.args([
            "-c",
            "ulimit -v 3000000; ulimit -t 60; exec \"$0\" serve --threads 2",
            env!("CARGO_BIN_EXE_tracelane"),
        ]);
        command.current_dir(window.path("")).env("XDG_CACHE_HOME", window.path("cache"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut responses = BufReader::new(child.stdout.take().unwrap());
        assert!((&mut responses).lines().any(|line| line.unwrap().starts_with(wire::GREETING)));
        Server { child, responses, asked: 0 }
    }

    fn send(&mut self, bytes: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    fn frame_for(&mut self, query: &Query) -> Vec<u8> {
        self.asked += 1;
        let query = Box::new(query.clone());
        wire::frame(&Request::Ask { id: QueryId(self.asked), session: SessionId(0), query, priority: Priority::Normal })
            .unwrap()
    }

    fn ask(&mut self, query: &Query) -> Result<(), Failure> {
        let frame = self.frame_for(query);
        self.send(&frame);
        loop {
            match wire::read_frame(&mut self.responses, wire::MOST_RESPONSE_BYTES) {
                Ok(Response { id, content: Content::Reply(_) }) => {
                    self.send(&wire::frame(&Request::Taken(id)).unwrap())
                }
                Ok(Response { content: Content::End(outcome), .. }) => return outcome,
                Err(error) => panic!("{error}, {:?}: {query:?}", self.child.wait()),
            }
        }
    }
}

fn tour(window: &mut Window) {
    window.click_at(window.lane_point(0.5, 1));
    for key in [Key::Num2, Key::Num3, Key::Num4, Key::Num4, Key::C, Key::V, Key::E, Key::W] {
        window.press(key);
    }
    for _ in 0..17 {
        window.press_with(Modifiers::COMMAND, Key::PageDown);
    }
}

#[test]
fn no_mutation_of_a_query_ends_the_server() {
    const FOR_EACH_SERVER: u64 = 200;
    let mut window = Window::showing(&synthetic::medley());
    tour(&mut window);
    let asked = window.spy.log().asked.clone();
    let mut kinds = Vec::<Vec<&Query>>::new();
    let mut places = HashMap::new();
    // A damaged path could name any file.
    for query in asked.iter().filter(|query| !matches!(query, Query::Open(_))) {
        let place = *places.entry(discriminant(query)).or_insert(kinds.len());
        kinds.resize(places.len(), Vec::new());
        kinds[place].push(query);
    }
    assert!(kinds.len() >= 14, "{}", kinds.len());

    let count = std::env::var("MUTATIONS").map_or(2 * FOR_EACH_SERVER, |count| count.parse().unwrap());
    let count = count.next_multiple_of(FOR_EACH_SERVER);
    let mut answered = 0;
    for seed in 0..count / FOR_EACH_SERVER {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut server = Server::start(&window);
        server.ask(&asked[0]).unwrap();
        while server.asked <= FOR_EACH_SERVER {
            let sound = *random.choice(&kinds).and_then(|kind| random.choice(kind)).unwrap();
            let damaged = postcard::from_bytes(&synthetic::mutated(&postcard::to_stdvec(sound).unwrap(), &mut random));
            if let Some(query) = damaged.ok().filter(|query: &Query| discriminant(query) == discriminant(sound)) {
                answered += u64::from(server.ask(&query).is_ok());
            }
        }
        assert_eq!(server.ask(kinds[0][0]), Ok(()));
        let frame = server.frame_for(kinds[0][0]);
        server.send(&synthetic::mutated(&frame, &mut random));
        drop(server.responses);
        assert!(matches!(server.child.wait().unwrap().code(), Some(0 | 1)));
    }
    println!("{count} mutated queries of {} kinds: {answered} answered, and the others refused", kinds.len());
    assert!(answered > 0 && answered < count);
}
