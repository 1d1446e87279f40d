"""PostgreSQL and an S3 server (SeaweedFS) on loopback, and a relay that can cut a connection to either."""

import json
import os
import select
import shutil
import socket
import socketserver
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3
import psycopg
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

HOST = "127.0.0.1"
USER = "nightowl"
PASSWORD = "pw/7Qx+hush"
BUCKET = "exports"


def free_ports(count):
    sockets = [socket.create_server((HOST, 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in sockets]
    for listener in sockets:
        listener.close()
    return ports


def once_it_answers(attempt, errors):
    deadline = time.monotonic() + 120
    while True:
        try:
            return attempt()
        except errors:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


@contextmanager
def postgresql():
    """Gives its port and a connection."""
    on_debian = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
    initdb = shutil.which("initdb") or shutil.which("initdb", path=on_debian)
    assert initdb, "These tests need PostgreSQL's server."
    owner = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    (port,) = free_ports(1)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        if owner:
            shutil.chown(folder, owner)
            shutil.chown(Path(folder, "password"), owner)
        flags = f"-D data -U {USER} --pwfile password -A scram-sha-256 -E UTF8 --no-locale -N"
        subprocess.run([initdb, *flags.split()], cwd=folder, user=owner, check=True)
        postgres = Path(initdb).with_name("postgres")
        flags = f"-D data -h {HOST} -p {port} -F -c unix_socket_directories="
        with subprocess.Popen([postgres, *flags.split()], cwd=folder, user=owner) as server:
            try:
                login = {"host": HOST, "port": port, "user": USER, "password": PASSWORD}
                with once_it_answers(
                    lambda: psycopg.connect(**login, dbname="postgres", autocommit=True),
                    psycopg.OperationalError,
                ) as connection:
                    yield port, connection
            finally:
                server.terminate()


@contextmanager
def seaweedfs():
    """Gives its port and a client. It has one bucket."""
    assert shutil.which("weed"), "These tests need SeaweedFS's weed on the PATH."
    parts = ("s3", "master", "volume", "filer")
    names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    credentials = [{"accessKey": USER, "secretKey": PASSWORD}]
    identity = {"name": "tests", "credentials": credentials, "actions": ["Admin"]}
    flags = [f"-{name}={port}" for name, port in ports.items()]
    flags += f"-ip={HOST} -ip.bind={HOST} -dir=. -master.telemetry=false -master.peers=none".split()
    flags += "-master.volumeSizeLimitMB=8 -volume.max=50 -volume.minFreeSpace=50MiB".split()
    flags += "-s3 -s3.config=s3.json -s3.port.iceberg=0".split()
    flags += "-s3.localSocket=s3.sock -filer.localSocket=filer.sock".split()
    client = boto3.Session(USER, PASSWORD).client(
        "s3",
        endpoint_url=f"http://{HOST}:{ports['s3.port']}",
        config=Config(retries={"total_max_attempts": 1}),
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "s3.json").write_text(json.dumps({"identities": [identity]}))
        with subprocess.Popen(["weed", "server", *flags], cwd=folder) as server:
            try:
                not_yet = (BotoCoreError, ClientError)
                once_it_answers(lambda: client.create_bucket(Bucket=BUCKET), not_yet)
                once_it_answers(
                    lambda: client.put_object(Bucket=BUCKET, Key="ready", Body=b"1"), not_yet
                )
                yield ports["s3.port"], client
            finally:
                server.kill()


class Relay(socketserver.ThreadingTCPServer):
    """Passes bytes to a server and back. It hangs up on a message that holds `cut_at`."""

    daemon_threads = True

    def __init__(self, server_port):
        super().__init__((HOST, 0), _Passing)
        self.server_port = server_port
        self.port = self.server_address[1]
        self.requests = []
        self.cut_at = None
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        super().__exit__(*error)


class _Passing(socketserver.BaseRequestHandler):
    def handle(self):
        relay, client = self.server, self.request
        with socket.create_connection((HOST, relay.server_port)) as server, suppress(OSError):
            while True:
                sender = select.select([client, server], [], [])[0][0]
                receiver = server if sender is client else client
                message = sender.recv(1 << 16)
                if sender is client:
                    relay.requests.append(message)
                if relay.cut_at and relay.cut_at in message:
                    receiver.sendall(message.partition(relay.cut_at)[0])
                    return
                if not message:
                    return
                receiver.sendall(message)
