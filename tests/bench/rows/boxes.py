"""The rows on many boxes: beside the peers, beside bare rapier, watched, and ten times as many."""

import itertools
import signal

from rows.box_scene import Boxes
from rows.race import Turn, added, list_times, race, ratio, timed
from rows.track import Track, optional

STEPS_PER_TURN = 40
TURNS = 15
LIVE_WATCHERS = 9
# Enough frames to fill every buffer on the way to a watcher that has stopped.
TURNS_TO_STALL = 10


def thousand(track: Track, *, jumbled: bool = False) -> Boxes:
    return Boxes.of(track, track.size((10, 10, 10), (3, 3, 3)), STEPS_PER_TURN, jumbled=jumbled)


def announce(what: str, turns: int) -> None:
    print(f"{what}, {turns * STEPS_PER_TURN} steps at 240 Hz, sleeping off. Solver balanced (substeps: 4) unless named")


def grid(track: Track) -> None:
    beside_peers(thousand(track), "in a grid")


def pile(track: Track) -> None:
    beside_peers(thousand(track, jumbled=True), "turned at random, so that they fall into a pile")


def beside_peers(boxes: Boxes, how: str) -> None:
    track, peers = boxes.track, {}
    announce(f"{len(boxes.poses):,} boxes {how}", turns := track.size(TURNS, 2))
    with optional():
        peers["MuJoCo (1 thread, Euler, Newton)"] = boxes.mujoco()
    with optional():
        peers["PyBullet (1 thread, maximal coordinates)"] = boxes.pybullet()
    ours = {
        "tickd (1 thread)": boxes.tickd(track.serve(), 1),
        "tickd (2 threads)": boxes.tickd(track.serve(), 2),
        "tickd (2 threads, solver fast)": boxes.tickd(track.serve(), 2, "fast"),
    }
    times = race(ours | peers, turns)
    list_times(times, STEPS_PER_TURN, "a step")
    for theirs in peers:
        for name in ours:
            print(f"  {name} is {ratio(times[theirs], times[name])} as fast as {theirs.split()[0]}")


def daemon(track: Track) -> None:
    boxes = thousand(track)
    announce(
        f"{len(boxes.poses):,} boxes in a grid, with a 60 Hz watcher on the same cores", turns := track.size(TURNS, 2)
    )
    for threads in (1, 2):
        server = track.serve()
        rapiers = {"bare rapier, tuned alike": boxes.rapier(threads), "stock rapier": boxes.rapier(threads, "--stock")}
        ours = {"tickd": boxes.tickd(server, threads), "tickd unwatched": boxes.tickd(track.serve(), threads)}
        track.start(track.rust, "watch", server.sim.address)
        times = race(rapiers | ours, turns)
        list_times({f"{name} (threads: {threads})": each for name, each in times.items()}, STEPS_PER_TURN, "a step")
        for name, theirs in itertools.product(ours, rapiers):
            print(f"  {name} takes {added(times[name], times[theirs])} beside {theirs}")


def watchers(track: Track) -> None:
    boxes, live = thousand(track), track.size(LIVE_WATCHERS, 2)
    announce(f"{len(boxes.poses):,} boxes in a grid on 1 thread, with 60 Hz watchers", turns := track.size(TURNS, 2))
    worlds = {}

    def watched(name: str, live: int, stalled: int) -> Turn:
        server = track.serve()
        world = worlds[name] = boxes.load(server, 1)
        processes = [track.start(track.rust, "watch", server.sim.address)[0] for _ in range(stalled + live)]
        for process in processes[:stalled]:
            process.send_signal(signal.SIGSTOP)
        return timed(lambda: boxes.step(world), server.processor_seconds)

    crowds = {"none": (0, 0), "one stalled": (0, 1), f"{live} live and one stalled": (live, 1)}
    contenders = {name: watched(name, *crowd) for name, crowd in crowds.items()}
    race(contenders, track.size(TURNS_TO_STALL, 1))
    before = {name: world.status().frames_served for name, world in worlds.items()}
    times = race(contenders, turns)
    list_times(times, STEPS_PER_TURN, "of the server's processor time a step")
    _, to_stalled, to_all = (world.status().frames_served - before[name] for name, world in worlds.items())
    alone, stalled, crowded = times.values()
    print(f"  a live watcher adds {added(crowded, alone, live)}, and was sent {to_all / live:.0f} frames")
    print(f"  a stalled one adds {added(stalled, alone)}, and was sent {to_stalled}")


def scale(track: Track) -> None:
    few, many = thousand(track), Boxes.of(track, track.size((40, 25, 10), (10, 9, 3)), STEPS_PER_TURN)
    announce(f"{len(few.poses):,} and {len(many.poses):,} boxes in grids of one height", turns := track.size(6, 2))
    servers = {(len(boxes.poses), threads): (boxes, track.serve()) for boxes in (few, many) for threads in (1, 2)}
    empty = {key: server.resident_bytes() for key, (_, server) in servers.items()}
    times = race(
        {
            f"{count:,} boxes (threads: {threads})": boxes.tickd(server, threads)
            for (count, threads), (boxes, server) in servers.items()
        },
        turns,
    )
    list_times(times, STEPS_PER_TURN, "a step")
    few_1, few_2, many_1, many_2 = times.values()
    print(f"  ten times the boxes take {ratio(many_1, few_1)} on 1 thread, and {ratio(many_2, few_2)} on 2")
    print(f"  a second thread makes the few {ratio(few_1, few_2)} as fast, and the many {ratio(many_1, many_2)}")
    for (count, threads), (_, server) in servers.items():
        grown = server.resident_bytes() - empty[count, threads]
        print(f"  {count:,} boxes (threads: {threads}) add {grown / 1e6:.0f} MB, or {grown / count / 1e3:.1f} kB each")
