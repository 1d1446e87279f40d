"""Nights from PostgreSQL, SQLite, an S3 server and daily files."""

import gzip
import io
import json
import os
import re
import sqlite3
import traceback
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pandas as pd
import pyarrow.parquet as pq
import pytest
from servers import BUCKET, HOST, PASSWORD, USER, Relay, postgresql, seaweedfs

import malmoi
from conftest import SAMPLE, TOKENISED, assert_same_tables, pairs, run, run_json, stages_in

LOGIN = f"{USER}:{quote(PASSWORD, safe='')}"
SECRETS = [USER, "7Qx", "hush"]
CORRECTED = {
    "documents.repeated_ids": "latest",
    "documents.version": "version",
    "documents.deleted": "deleted",
}
NIGHTLY = {"id": "id", "label": "label", "text": "text", "only": "lm,tfidf,pmi"}
QUICK = {"id": "id", "text": "text", "only": "documents"}
QUICK_FLAGS = ["--id", "id", "--text", "text", "--only", "documents"]
NUMBERED = "SELECT n AS id, '후기 ' || n AS text FROM generate_series(1, 5000) AS n"


@pytest.fixture(scope="module", autouse=True)
def only_loopback():
    """Whatever this machine is set up for, no library looks anywhere else."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("AWS_", "PG")) or name.lower().endswith("_proxy"):
                patch.delenv(name)
        for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
            patch.setenv(name, os.devnull)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_ENDPOINT_URL", f"http://{HOST}:0")
        patch.setenv("AWS_MAX_ATTEMPTS", "1")
        yield


@pytest.fixture(scope="module")
def database_server(only_loopback):
    with postgresql() as server:
        yield server


@pytest.fixture(scope="module")
def s3_server(only_loopback):
    with seaweedfs() as server:
        yield server


@pytest.fixture
def database(database_server):
    """A relay to the server, with `url` for malmoi and `connection` for the test."""
    port, connection = database_server
    with Relay(port) as relay:
        relay.url = f"postgresql://{LOGIN}@{HOST}:{relay.port}/postgres"
        relay.connection = connection
        yield relay


class Storage(Relay):
    """A prefix of the bucket, which malmoi reaches through the relay."""

    def __init__(self, port, client, prefix):
        super().__init__(port)
        self.client = client
        self.prefix = prefix
        self.url = f"s3://{BUCKET}/{prefix}"

    def put(self, name, content):
        self.client.put_object(Bucket=BUCKET, Key=f"{self.prefix}/{name}", Body=content)

    def remove(self, name):
        self.client.delete_object(Bucket=BUCKET, Key=f"{self.prefix}/{name}")

    def downloaded(self):
        """Since the last call."""
        sent = b"\n".join(self.requests).decode()
        self.requests.clear()
        return sorted(re.findall(rf"GET /{BUCKET}/{self.prefix}/(\S+)", sent))


@pytest.fixture
def storage(s3_server, tmp_path, monkeypatch):
    with Storage(*s3_server, tmp_path.name) as relay:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{HOST}:{relay.port}")
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", USER)
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", PASSWORD)
        yield relay


def three_days():
    """Each day's changes, and the documents that there are after it."""
    pool = pd.read_csv(SAMPLE, dtype=str)[["id", "text", "label"]].assign(deleted="false")
    deletions = pool[["id"]].assign(deleted="true")
    days = [
        [pool[:200]],
        [pool[200:230], pool[:10].assign(text="고친 글 " + pool["text"]), deletions[10:20]],
        [pool[230:250], pool[5:12].assign(label="other"), deletions[:3], deletions[200:205]],
    ]
    current = {}
    for version, pieces in enumerate(days, start=9):
        changes = pd.concat(pieces).assign(version=str(version))
        for row in changes.to_dict("records"):
            current[row["id"]] = row
        yield changes, pd.DataFrame(row for row in current.values() if row["deleted"] == "false")


def check_three_nights(source, deliver, folder, settings):
    before = None
    for day, (changes, expected) in enumerate(three_days()):
        deliver(day, changes)
        built = malmoi.build(source, out=folder / "out", settings=TOKENISED | settings, **NIGHTLY)
        fresh = malmoi.build(expected, out=folder / str(day), settings=TOKENISED, **NIGHTLY)
        assert_same_tables(built, fresh)

        now = {row.id: (row.text, row.label) for row in expected.itertuples()}
        if before:
            assert malmoi.diff(folder / "out")["ids"] == {
                "added": sorted(now.keys() - before.keys()),
                "removed": sorted(before.keys() - now.keys()),
                "edited": sorted(id for id in now.keys() & before.keys() if now[id] != before[id]),
            }
        before = now
    return built


def csv_of(frame):
    return frame.to_csv(index=False).encode()


def everything_in(folder):
    pieces = []
    for path in filter(Path.is_file, folder.rglob("*")):
        is_table = path.suffix == ".parquet"
        content = pq.read_table(path).to_pylist() if is_table else path.read_bytes()
        pieces += [str(path), str(content) if is_table else content.decode(errors="ignore")]
    return "\n".join(pieces)


def assert_no_secret(*texts):
    assert not [secret for secret in SECRETS if secret in "\n".join(texts)]


def failure_of(source, folder, **options):
    """The error, once its whole traceback has proved free of credentials."""
    with pytest.raises(malmoi.MalmoiError) as caught:
        malmoi.build(source, out=folder, **QUICK, **options)
    assert_no_secret(*traceback.format_exception(caught.value))
    return caught.value


def rows_of(changes):
    columns = changes[["id", "text", "label", "deleted", "version"]].astype(object)
    return list(columns.where(columns.notna(), None).itertuples(index=False, name=None))


def test_three_nights_from_daily_files(tmp_path):
    def deliver(day, changes):
        changes.to_csv(exports / f"{day}.csv", index=False)

    exports = tmp_path / "exports"
    exports.mkdir()
    built = check_three_nights(exports, deliver, tmp_path, CORRECTED)
    rows = sum(len(changes) for changes, _ in three_days())
    assert built.summary["documents"] + built.summary["rejected"] == rows


@pytest.mark.parametrize("is_a_log", [True, False])
def test_three_nights_from_postgresql(database, tmp_path, is_a_log):
    def deliver(day, changes):
        with database.connection.cursor() as cursor:
            if not is_a_log:
                cursor.execute("DELETE FROM reviews WHERE id = ANY(%s)", [list(changes["id"])])
                changes = changes[changes["deleted"] == "false"]
            cursor.executemany("INSERT INTO reviews VALUES (%s, %s, %s, %s, %s)", rows_of(changes))

    database.connection.execute(
        "DROP TABLE IF EXISTS reviews; "
        "CREATE TABLE reviews (id text, text text, label text, deleted boolean, version integer)"
    )
    settings = {"documents.query": "SELECT * FROM reviews ORDER BY random()"}
    settings |= CORRECTED if is_a_log else {}
    check_three_nights(database.url, deliver, tmp_path, settings)

    again = malmoi.build(
        database.url, out=tmp_path / "out", settings=TOKENISED | settings, **NIGHTLY
    )
    assert not stages_in("built", again)


def test_three_nights_from_s3(storage, tmp_path):
    def deliver(day, changes):
        storage.put(f"{day}.csv", csv_of(changes))

    check_three_nights(storage.url, deliver, tmp_path, CORRECTED)
    assert storage.downloaded() == ["0.csv", "1.csv", "2.csv"]


def test_a_recipe_finds_sqlite_beside_it(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection, connection:
        connection.execute("CREATE TABLE reviews (id, text)")
        connection.execute("INSERT INTO reviews VALUES (1, '만족 100%'), (2, '그저 그래요')")
    (tmp_path / "shop.toml").write_text(
        """
        sources = ["sqlite:///shop.db"]
        documents.query = "SELECT * FROM reviews WHERE text LIKE '만족%' AND text != ':a?'"
        """,
        encoding="utf-8",
    )
    built = malmoi.build(tmp_path / "shop.toml", out=tmp_path / "out", **QUICK)
    assert pairs(built) == [("1", "만족 100%")]

    writing = {"documents.query": "DELETE FROM reviews RETURNING *"}
    assert "readonly" in str(failure_of(tmp_path / "shop.toml", tmp_path / "out", settings=writing))
    missing = failure_of(f"sqlite:///{tmp_path}/no.db", tmp_path / "out", settings=writing)
    assert "does not exist" in str(missing) and not (tmp_path / "no.db").exists()


def test_the_types_of_postgresql(database, tmp_path):
    query = """
        SELECT 7::bigint AS id, '{"body": "좋아요 100%"}'::jsonb AS review, 4.50 AS stars,
            '2024-01-01 20:00+00'::timestamptz AS written, NULL::timestamp AS deleted_at;
    """
    settings = {"documents.query": query, "documents.deleted": "deleted_at"}
    options = QUICK | {"text": "review.body", "date": "written"}
    built = malmoi.build(database.url, out=tmp_path, settings=settings, **options)
    (row,) = built.arrow("documents").to_pylist()
    assert (row["id"], row["text"], row["stars"]) == ("7", "좋아요 100%", "4.50")
    assert str(row["date"]) == "2024-01-02"  # in Korea


def test_rows_are_streamed_and_a_lost_connection_fails_the_night(database, tmp_path):
    arguments = ["build", f"{database.url}?sslmode=disable", "--out", tmp_path, *QUICK_FLAGS]
    (first,) = run_json(*arguments, "--set", f"documents.query={NUMBERED}")
    assert first["documents"] == 5000
    assert b"".join(database.requests).count(b"FETCH FORWARD") >= 5

    database.cut_at = "후기 4500".encode()
    result = run(*arguments, "--set", f"documents.query={NUMBERED} WHERE n > 1", "--json")
    assert result.returncode == 1 and "cannot be read" in json.loads(result.stdout)["error"]
    assert_no_secret(result.stdout, result.stderr)
    assert malmoi.load(tmp_path).id == first["build"] and not list(tmp_path.glob("drafts/*"))


@pytest.mark.parametrize(
    ("old", "new", "query", "status", "message"),
    [
        ("hush", "hush-hush", NUMBERED, 1, "authentication failed"),
        ("/postgres", "/absent", NUMBERED, 1, '"absent" does not exist'),
        ("%2F", "@", NUMBERED, 2, "%40"),
        (f"@{HOST}", "", NUMBERED, 2, "URL cannot be read"),
        ("postgresql", "postgrez", NUMBERED, 2, "knows no database"),
        ("postgresql", "postgresql+pg8000", NUMBERED, 2, "driver is missing"),
        ("", "", "SELECT * FROM absent", 2, '"absent" does not exist'),
        ("", "", "SELECT 1 AS id, NULL AS text WHERE false", 2, "no rows"),
        ("", "", "SELECT 1 AS id, '글' AS body", 2, 'no column "text"'),
        ("", "", "CREATE TABLE written (id int)", 2, "refuses documents.query"),
        ("", "", None, 2, "needs its SQL"),
    ],
)
def test_a_database_fault_is_named(database, tmp_path, old, new, query, status, message):
    url = new.join(database.url.rsplit(old, 1)) if old else database.url
    error = failure_of(url, tmp_path, settings={"documents.query": query})
    assert message in str(error) and error.exit_status == status


def test_repeated_ids_in_a_query_need_a_version(database, tmp_path):
    query = "SELECT 1 AS id, '처음' AS text UNION SELECT 1, '나중'"
    settings = {"documents.query": query, "documents.repeated_ids": "latest"}
    assert "documents.version" in str(failure_of(database.url, tmp_path, settings=settings))


def test_credentials_may_come_from_the_environment(database, tmp_path, monkeypatch):
    settings = {"documents.query": NUMBERED}
    malmoi.build(database.url, out=tmp_path, settings=settings, **QUICK)
    monkeypatch.setenv("PGUSER", USER)
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    url = database.url.replace(f"{LOGIN}@", "")
    assert not stages_in("built", malmoi.build(url, out=tmp_path, settings=settings, **QUICK))


def test_no_credential_is_stored_or_shown(database, storage, tmp_path, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    storage.put("a.csv", "id,text\na,좋은 방\nb,\n".encode())
    storage.put("photo.jpg", b"0")
    sources = [database.url, storage.url.replace("//", f"//{LOGIN}@")]
    query = "SELECT 1 AS id, '좋은 아침' AS text UNION SELECT 2, NULL"
    recipe = tmp_path / "recipe.toml"
    recipe.write_text(
        f'sources = {json.dumps(sources)}\ndocuments.query = "{query}"', encoding="utf-8"
    )
    out = tmp_path / "out"
    flags = ["--out", out, "--id", "id", "--only", "tfidf", "--set=morphemes.analyzer=whitespace"]
    results = [
        run("build", recipe, *flags, "--dry-run"),
        run("build", recipe, *flags),
        run("report", out, "--output", out / "report.html"),
    ]
    for result in results:
        assert result.returncode == 0, result.stderr
        assert_no_secret(result.stdout, result.stderr)
    assert f"{storage.url}/photo.jpg" in results[1].stderr
    assert set(malmoi.load(out).table("rejected")["source"]) == {"query", f"{storage.url}/a.csv"}
    assert_no_secret(everything_in(out))


def test_only_what_changed_is_downloaded(storage, tmp_path):
    def night():
        return malmoi.build(storage.url, out=tmp_path, settings={"keep": 1}, **QUICK)

    for name, text in [("a", "첫째"), ("b", "둘째"), ("c", "셋째")]:
        storage.put(f"{name}.csv", f"id,text\n{name},{text}\n".encode())
    night()
    assert storage.downloaded() == ["a.csv", "b.csv", "c.csv"]
    assert not stages_in("built", night()) and storage.downloaded() == []

    storage.put("b.csv", "id,text\nb,고침\n".encode())  # of the same size
    storage.remove("c.csv")
    assert pairs(night()) == [("a", "첫째"), ("b", "고침")]
    assert storage.downloaded() == ["b.csv"]
    assert not re.search("둘째|셋째", everything_in(tmp_path))

    for copy in tmp_path.glob("downloads/*"):
        copy.write_bytes(b"damaged")
    assert pairs(night()) == [("a", "첫째"), ("b", "고침")]


def test_prefixes_globs_and_formats(storage, read):
    def frame(id):
        return pd.DataFrame({"id": [id], "text": ["좋은 방"]})

    def ids(pattern):
        return "".join(id for id, _ in pairs(read(f"{storage.url}/{pattern}", id="id")))

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("in.csv", csv_of(frame("d")))
    storage.put("day/한 글+.csv", csv_of(frame("a")))
    storage.put("day/late/b.parquet", frame("b").to_parquet())
    storage.put("day/late/c.csv.gz", gzip.compress(csv_of(frame("c"))))
    storage.put("day/d.zip", archive.getvalue())
    storage.put("day/.staging/x.csv", csv_of(frame("x")))
    storage.put("daybreak/e.csv", csv_of(frame("e")))
    assert ids("day") == ids("day/") == "abcd"
    assert ids("day/*.csv") == ids("day/한 글+.csv") == "a"
    assert ids("**/*.csv") == "ae"
    with pytest.raises(malmoi.InputError, match="holds no object"):
        ids("night")


def test_a_partial_listing_or_download_fails_the_night(storage, tmp_path):
    storage.put("a.csv", "id,text\na,첫째\n".encode())
    first = malmoi.build(storage.url, out=tmp_path, **QUICK)
    with ThreadPoolExecutor(4) as threads:  # a page of a listing holds 1,000
        list(threads.map(lambda number: storage.put(f"b{number}.jpg", b""), range(1000)))
    storage.put("z.csv", "id,text\ny,둘째\nz,셋째\n".encode())

    for storage.cut_at in (b"continuation-token", b"b500.jpg", "z,셋째".encode()):
        error = failure_of(storage.url, tmp_path)
        assert error.exit_status == 1 and "The live build is unchanged" in str(error)
        assert malmoi.load(tmp_path).id == first.id

    storage.cut_at = None
    storage.downloaded()
    assert malmoi.build(storage.url, out=tmp_path, **QUICK).summary["documents"] == 3
    assert storage.downloaded() == ["z.csv"]


def test_a_bucket_fault_is_named(storage, tmp_path, monkeypatch):
    wrong_secret = storage.url.replace("//", f"//{LOGIN}-hush@")
    assert "SignatureDoesNotMatch" in str(failure_of(wrong_secret, tmp_path))
    assert '"absent" does not exist' in str(failure_of("s3://absent/a", tmp_path))
    assert "URL cannot be read" in str(failure_of(f"s3://{LOGIN}/a", tmp_path))
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert "credentials" in str(failure_of(storage.url, tmp_path))
