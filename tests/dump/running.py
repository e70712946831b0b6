"""Usage: running.py WARPLOG DUMPER DUMPER_ON_DEVICE UNDUMPED

`warplog run --snapshot`, with programs that stand in for the driver.
"""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

import sections
from common import HERE, WARPLOG, Case, line_of, lines_of

DUMPER, DUMPER_ON_DEVICE, UNDUMPED = sys.argv[2:]


class Running(Case):
    def setUp(self):
        super().setUp()
        self.environment["WARPLOG_FILE"] = "a.wlog"
        for name in ("load", "barrier", "trap"):
            sections.write(sections.fixture(name), Path(self.folder, name))

    def run_with_snapshot(self, *command, status=134, **settings):
        return self.warplog("run", "--snapshot", *command, statuses=(status,), **settings).stderr

    def start(self, *command):
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, stderr=subprocess.PIPE, text=True)

    def await_files(self, run, *names):
        while run.poll() is None and not all(Path(self.folder, name).exists() for name in names):
            time.sleep(0.01)

    def quit_when_ready(self, command, *ready):
        with self.start(WARPLOG, "run", "--snapshot", *command) as run:
            self.await_files(run, *ready)
            run.send_signal(signal.SIGQUIT)
            text = run.communicate(timeout=60)[1]
        self.assertNotEqual(run.returncode, 0, text)
        return text

    def test_the_findings_are_in_the_log_and_the_dump_is_gone(self):
        source = Path(shutil.copy(HERE / "faults.cu", self.folder))
        text = self.run_with_snapshot(DUMPER, "load", "abort")
        self.assertIn(f"faults.cu:{line_of('load')} in fetch", text)
        self.assertNotIn("killed", text)
        self.assert_no_leftovers()
        source.unlink()
        self.assertIn("return in[i];", self.warplog("report", "a.wlog").stdout)
        report = self.report("a.wlog")
        self.assertEqual((report["ending"], report["exit_status"]), ("fault", 134))
        self.assertEqual(report["fault"], self.report("load")["fault"])
        self.assertEqual([record["kind"] for record in self.objects("cat", "a.wlog")], ["log", "fault"])

    def test_a_fault_is_no_success_whatever_the_program_says(self):
        self.run_with_snapshot(DUMPER, "load", "survive")
        self.run_with_snapshot("sh", "-c", f"{shlex.quote(DUMPER)} load abort; true")
        self.run_with_snapshot("--error-exitcode=7", DUMPER, "load", "survive", status=7)

    def test_nor_is_a_fault_that_left_no_dump(self):
        self.assertIn("There is no snapshot", self.run_with_snapshot(UNDUMPED))
        self.warplog("run", UNDUMPED, statuses=(0,))

    def test_a_program_that_leaves_at_once_waits_for_its_dump(self):
        for way in ("exit", "_exit", "reset"):
            self.assertIn(f"faults.cu:{line_of('load')}", self.run_with_snapshot(DUMPER, "load", way), way)

    def test_the_snapshot_chooses_among_the_launches_in_flight(self):
        self.assertNotIn("innocent", self.run_with_snapshot(DUMPER, "load", "launch"))
        self.assertIn(line_of("launch", "dumper.c"), lines_of(self.report("a.wlog")["launched_at"]))

    def test_a_kernel_that_the_snapshot_clears_is_not_blamed(self):
        self.run_with_snapshot(DUMPER, "trap", "launch")
        report = self.report("a.wlog")
        self.assertEqual((report["kernel"], report["launched_at"]), ("traps(long const*, float*)", []))

    def test_a_hang_has_its_snapshot(self):
        text = self.run_with_snapshot("--hang-timeout=300ms", DUMPER, "barrier", "launch", "ready", status=124)
        self.assertIn(f"1 warp   faults.cu:{line_of('spin')}", text)
        self.assertNotIn("--snapshot", text)
        self.assertEqual(self.report("a.wlog")["ending"], "hung")

    def test_with_no_log_file_the_report_still_has_the_line(self):
        self.assertIn(
            f"faults.cu:{line_of('load')}", self.run_with_snapshot(DUMPER, "load", "abort", WARPLOG_FILE="off")
        )

    def test_a_dump_that_the_user_asked_for_is_kept(self):
        for pattern, settings in (
            ("core_*.nvcudmp", {"CUDA_ENABLE_COREDUMP_ON_EXCEPTION": "1"}),
            ("mine.*", {"CUDA_COREDUMP_FILE": "mine.%h.%t.%p"}),
            ("fixed", {"CUDA_COREDUMP_FILE": "fixed"}),
        ):
            self.assertIn(f"faults.cu:{line_of('load')}", self.run_with_snapshot(DUMPER, "load", "abort", **settings))
            self.assertEqual(len(list(Path(self.folder).glob(pattern))), 1)

    def test_an_earlier_runs_dump_is_not_this_ones(self):
        self.run_with_snapshot(DUMPER, "load", "abort", CUDA_COREDUMP_FILE="fixed")
        failed = f"unset CUDA_COREDUMP_FILE; exec {shlex.quote(DUMPER)} load abort"
        self.run_with_snapshot("sh", "-c", failed, status=2, CUDA_COREDUMP_FILE="fixed")
        self.assertIsNone(self.report("a.wlog")["fault"])

    def test_the_users_own_flags_stay_and_a_plain_run_arms_nothing(self):
        show = ("sh", "-c", "env | grep COREDUMP >&2; true")
        self.assertIn("skip_global_memory", self.run_with_snapshot(*show, status=0))
        self.assertNotIn("skip_", self.run_with_snapshot(*show, status=0, CUDA_ENABLE_COREDUMP_ON_EXCEPTION="1"))
        self.assertEqual(self.warplog("run", *show).stderr, "")

    def test_a_dump_that_cannot_be_read_is_told_of(self):
        Path(self.folder, "cut").write_bytes(Path(self.folder, "load").read_bytes()[:5000])
        self.assertRegex(self.run_with_snapshot(DUMPER, "cut", "survive"), r"dump of process \d+: it was cut short")

    def test_sigquit_takes_a_snapshot(self):
        text = self.quit_when_ready([DUMPER, "barrier", "abort", "ready"], "ready")
        self.assertIn("ended by `warplog run`", text)
        self.assertIn(f"1 warp   faults.cu:{line_of('spin')}", text)
        self.assertEqual(
            [group["line"] for group in self.objects("where", "a.wlog")][:2], [line_of("spin"), line_of("barrier")]
        )
        self.assert_no_leftovers()

    def test_a_signal_does_not_cut_a_dump_short(self):
        arguments = [WARPLOG, "run", "--snapshot", DUMPER, "load", "launch"]
        settings = {**self.environment, "DUMPER_DELAY_MS": "2500"}
        for send in (os.kill, os.killpg):
            with subprocess.Popen(
                arguments, cwd=self.folder, env=settings, stderr=subprocess.PIPE, text=True, start_new_session=True
            ) as run:
                while run.poll() is None and not list(Path(settings["TMPDIR"]).glob("*/dump.*")):
                    time.sleep(0.005)
                send(run.pid, signal.SIGTERM)
                text = run.communicate(timeout=60)[1]
            self.assertIn(f"faults.cu:{line_of('load')}", text)
            self.assertEqual(text.count("Let it finish"), 1)

    def test_a_signal_that_was_held_off_still_ends_a_program_with_no_dump(self):
        with subprocess.Popen(
            [WARPLOG, "run", "--snapshot", DUMPER, "load", "launch", "ready"],
            cwd=self.folder,
            env=self.environment,
            stderr=subprocess.DEVNULL,
        ) as run:
            self.await_files(run, "ready")
            run.terminate()
        self.assertEqual(run.returncode, 128 + signal.SIGTERM)

    def test_a_launcher_does_not_end_the_slower_rank_in_the_middle_of_its_dump(self):
        rank = (
            "RANK={0} WORLD_SIZE=2 LOCAL_RANK={0} DUMPER_DELAY_MS={1} "
            + shlex.quote(DUMPER)
            + " barrier abort ready{0} &"
        )
        launcher = f"{rank.format(1, 500)} slow=$!; {rank.format(0, 0)} wait $!; kill -9 $slow; touch went_on"
        self.quit_when_ready(["sh", "-c", launcher], "ready0", "ready1")
        self.assertEqual([warp["rank"] for warp in self.objects("where", "a.wlog")[0]["warps"]], [0, 1])
        self.assertFalse(Path(self.folder, "went_on").exists())

    def ranks_on(self, *devices):
        """A shell command for each rank, whose dump takes a second."""
        return [
            f"exec env RANK={rank} WORLD_SIZE={len(devices)} DUMPER_DELAY_MS=1000 {{}} "
            f"{shlex.quote(DUMPER_ON_DEVICE)} barrier {device} ready{rank}"
            for rank, device in enumerate(devices)
        ]

    def expect_snapshots(self, ranks, overlapped):
        self.assertEqual(sorted(warp["rank"] for warp in self.objects("where", "a.wlog")[0]["warps"]), ranks)
        self.assertEqual(Path(self.folder, "overlapped").exists(), overlapped)
        self.assertEqual(os.listdir(self.environment["WARPLOG_RING_DIR"]), [])

    def quit_launcher_of(self, ranks):
        launcher = "".join(f"({rank.format('')}) & " for rank in ranks) + "wait"
        self.quit_when_ready(["sh", "-c", launcher], *(f"ready{rank}" for rank in range(len(ranks))))

    def test_ranks_on_one_gpu_are_asked_one_at_a_time(self):
        self.quit_launcher_of(self.ranks_on(1, 1, 1))
        self.expect_snapshots([0, 1, 2], overlapped=False)

    def test_ranks_on_different_gpus_are_asked_together(self):
        self.quit_launcher_of(self.ranks_on(0, 1))
        self.expect_snapshots([0, 1], overlapped=True)

    def test_ranks_with_a_run_each_take_turns_too(self):
        commands = [rank.format(f"{shlex.quote(WARPLOG)} run --snapshot") for rank in self.ranks_on(0, 0)]
        runs = [self.start("sh", "-c", command) for command in commands]
        self.await_files(runs[0], "ready0", "ready1")
        for run in runs:
            run.send_signal(signal.SIGQUIT)
        for run in runs:
            run.communicate(timeout=60)
        self.expect_snapshots([0, 1], overlapped=False)

    def test_a_program_does_not_wait_for_a_run_that_was_killed(self):
        script = f"DUMPER_DELAY_MS=1000 {shlex.quote(DUMPER)} barrier idle ready & wait"
        run = self.start(WARPLOG, "run", "--snapshot", "sh", "-c", script)
        self.await_files(run, "ready")
        run.send_signal(signal.SIGQUIT)
        self.await_files(run, "copying")
        run.kill()
        run.communicate(timeout=30)  # the program holds stderr open until it has gone
        self.assertFalse(Path(self.folder, "copying").exists())


unittest.main(argv=["running"])
