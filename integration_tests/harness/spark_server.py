"""A Spark Connect server with Delta Lake, on loopback."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

DELTA_JARS = ("io.delta:delta-spark_4.3_2.13:4.5.0", "io.delta:delta-storage:4.5.0")
JAR_FOLDER = Path.home() / ".cache" / "vaultdbt" / "jars"
SETTINGS = {
    "spark.connect.grpc.binding.address": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.sources.default": "delta",
    "spark.sql.session.timeZone": "UTC",
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.log.level": "WARN",
    "spark.sql.codegen.cache.maxEntries": "5000",  # one run compiles more classes than the default keeps
    "spark.driver.extraJavaOptions": "-XX:ReservedCodeCacheSize=512m -XX:+UseParallelGC -Xmn1g",
}
# Settings of a session. On a handful of rows, compiling a query takes longer than interpreting it.
FOR_TINY_DATA = {
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.adaptive.enabled": "false",
    "spark.databricks.delta.merge.materializeSource": "all",
    "spark.databricks.delta.writeChecksumFile.enabled": "false",
}


def delta_jars() -> list[Path]:
    jars = []
    for artifact in DELTA_JARS:
        _, name, version = artifact.split(":")
        jars.append(JAR_FOLDER / f"{name}-{version}.jar")
        if not jars[-1].exists():
            fetch = ["mvn", "-q", "dependency:copy", f"-Dartifact={artifact}", f"-DoutputDirectory={JAR_FOLDER}"]
            subprocess.run(fetch, check=True)
    return jars


@contextmanager
def spark_server(folder: Path, memory: str = "6g") -> Iterator[str]:
    """Yields the server's address, and stops it afterwards."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    home = Path(find_spec("pyspark").origin).parent
    command = [
        *(home / "bin" / "spark-submit", "--class", "org.apache.spark.sql.connect.service.SparkConnectServer"),
        *("--master", "local[*]", "--driver-memory", memory),
        *("--driver-class-path", os.pathsep.join(map(str, delta_jars()))),
    ]
    for name, value in (SETTINGS | {"spark.connect.grpc.binding.port": port}).items():
        command += ["--conf", f"{name}={value}"]
    environment = os.environ | {
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
    }
    with (folder / "spark.log").open("w") as log:
        server = subprocess.Popen([*command, "spark-internal"], cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        _wait_for(port, server, folder / "spark.log")
        yield f"sc://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def _wait_for(port: int, server: subprocess.Popen, log: Path) -> None:
    for _ in range(900):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        if server.poll() is not None:
            break
        time.sleep(0.2)
    raise RuntimeError(f"Spark did not start:\n{log.read_text()[-3000:]}")
