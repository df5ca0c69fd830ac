"""Runs dbt, in this process or as another program, and gives both outcomes one form."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from dbt.cli.main import dbtRunner

_NODES = ("model.", "seed.", "test.", "unit_test.")


@dataclass
class Run:
    succeeded: bool
    statuses: dict
    messages: dict
    events: list  # each with its level, name and message

    @property
    def failures(self):
        return {name: self.messages[name] for name, status in self.statuses.items() if status in ("error", "fail")}

    @property
    def warnings(self):
        return [message for level, _, message in self.events if level == "warn"]

    @property
    def errors(self):
        return "\n".join(message for level, _, message in self.events if level == "error")

    @property
    def printed(self):
        return [message for _, name, message in self.events if name in ("JinjaLogInfo", "PrintEvent")]

    @property
    def listed(self):
        """What `dbt ls` has printed."""
        return {message for _, name, message in self.events if name in ("ListCmdOut", "PrintEvent")}


def run_in_process(arguments):
    events = []

    def listen(event):
        if event.info.level != "debug":
            events.append((event.info.level, event.info.name, event.info.msg))

    quiet = ["--log-level", "none", "--log-level-file", "none"]
    quiet += [] if "--write-json" in arguments else ["--no-write-json"]
    outcome = dbtRunner(callbacks=[listen]).invoke([*arguments, *quiet])
    assert outcome.exception is None, outcome.exception
    results = [result for result in getattr(outcome.result, "results", []) if hasattr(result, "node")]
    results = [r for r in results if r.node.resource_type != "operation" or r.status != "success"]
    statuses, messages = {r.node.name: str(r.status) for r in results}, {r.node.name: r.message for r in results}
    return Run(outcome.success, statuses, messages, events)


def run_program(engine, arguments):
    folder = Path(arguments[arguments.index("--project-dir") + 1])
    report = folder / "target" / "run_results.json"
    if arguments[0] != "retry":
        report.unlink(missing_ok=True)
    command = [engine.program, *arguments, "--log-format", "json", "--no-send-anonymous-usage-stats"]
    with engine.released():
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    lines = (done.stdout + done.stderr).splitlines()
    infos = [json.loads(line)["info"] if line.startswith('{"') else {"level": "error", "msg": line} for line in lines]
    results = json.loads(report.read_text())["results"] if report.exists() else []
    named = {r["unique_id"].split(".")[2]: r for r in results if r["unique_id"].startswith(_NODES)}
    return Run(
        done.returncode == 0,
        {name: result["status"] for name, result in named.items()},
        {name: result["message"] for name, result in named.items()},
        [(info["level"], info.get("name"), info["msg"]) for info in infos],
    )
