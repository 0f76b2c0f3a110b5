import os

from flatness import Usage, growth_under_load, left_at_rest


def run(memory_mb):
    return [Usage(memory_mb(second), 20, 120) for second in range(600)]


def test_caches_that_fill_early_and_passing_peaks_are_flat():
    assert growth_under_load(run(lambda second: min(second, 100) + 50 * (second % 20 == 19))) == []


def test_a_slow_leak_is_not():
    assert growth_under_load(run(lambda second: 100 + second / 60)) == ["memory grew from 103.5 to 109.5 MB"]


def test_nothing_but_the_idle_threads_may_be_left():
    before = Usage(10, 6, 12)
    assert left_at_rest(before, Usage(90, 8, 12), cores=2) == []
    assert len(left_at_rest(before, Usage(90, 9, 13), cores=2)) == 2


def test_usage_sees_memory_and_descriptors_being_taken():
    before = Usage.of(os.getpid())
    held, pipe = b"x" * 50_000_000, os.pipe()
    after = Usage.of(os.getpid())
    for end in pipe:
        os.close(end)
    assert after.memory_mb - before.memory_mb > len(held) / 2e6
    assert after.descriptors > before.descriptors
