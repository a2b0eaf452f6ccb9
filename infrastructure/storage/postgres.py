"""Books in PostgreSQL. Each campaign has a schema, and so a log and a lock, of its own."""

import re
from hashlib import sha256

from sqlalchemy import URL, Connection, Engine, create_engine, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError

from rollbook.domain.errors import BookError
from rollbook.domain.words import excerpt
from rollbook.infrastructure.storage import schema
from rollbook.infrastructure.storage.database import (
    APPEND_ONLY,
    NOTHING_CHANGED,
    Database,
    lock_patience,
)

_PREFIX = "rollbook_"
_DEFAULT_CAMPAIGN = "campaign"
_LONGEST_NAME = 63 - len(_PREFIX)


def _parse(location: str) -> URL:
    """No part of a bad URL is repeated, since there is no telling which is the password."""
    scheme, _, rest = location.partition("://")
    if scheme.lower() not in ("postgresql", "postgres", "postgresql+psycopg"):
        raise BookError("A book is a file's path, or a URL that starts with postgresql://.")
    credentials = rest.rpartition("@")[0]
    try:
        if re.search(r"[@/?#\s]", credentials):
            raise ValueError
        return make_url(f"postgresql+psycopg://{rest}")
    except (ArgumentError, ValueError):
        raise BookError(
            "That URL cannot be read. Write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
            "and percent-encode any @, /, ?, # or space in the password (@ is %40)."
        ) from None


class Postgres(Database):
    def __init__(self, location: str, campaign: str | None) -> None:
        super().__init__()
        url = _parse(location)
        public = URL.create("postgresql", url.username, None, url.host, url.port, url.database)
        self._server = public.render_as_string()
        self.name = self._server
        self._campaign: str | None = None
        if campaign is not None:
            self._choose(campaign)
        try:
            self._engine = create_engine(
                url.update_query_dict({"connect_timeout": "10", **url.query}),
                isolation_level="AUTOCOMMIT",
                paramstyle="format",
                pool_pre_ping=True,
                client_encoding="utf8",
            )
        except ImportError:
            raise BookError(
                "PostgreSQL needs the 'postgres' extra. Install Rollbook again as "
                "rollbook[postgres]."
            ) from None
        except (ArgumentError, ValueError, TypeError):
            raise BookError(f"The options in the URL of {self.name} cannot be read.") from None

    def _choose(self, campaign: str) -> None:
        if not re.fullmatch(r"\w[\w .-]*", campaign) or len(campaign.encode()) > _LONGEST_NAME:
            raise BookError(
                f"A campaign's name is up to {_LONGEST_NAME} bytes of letters, digits, spaces, "
                "dots and dashes."
            )
        self._campaign = campaign
        self.name = f"{self._server} (campaign '{campaign}')"

    @property
    def _schema(self) -> str:
        return f'"{_PREFIX}{self._campaign}"'

    def campaigns(self) -> list[str]:
        with self._explained(), self._engine.connect() as connection:
            return _campaigns(connection)

    def _engine_for(self, *, write: bool, create: bool) -> Engine:
        return self._engine

    def _begin(self, connection: Connection, *, write: bool, patience: float) -> None:
        if self._campaign is None:
            names = _campaigns(connection) or [_DEFAULT_CAMPAIGN]
            if len(names) > 1:
                raise BookError(
                    f"{self.name} holds several campaigns: {excerpt(', '.join(names), 300)}. "
                    "Pick one with --campaign NAME."
                )
            self._choose(names[0])
        # A writer must see what was committed while it waited for the lock; a reader, one moment.
        level = "READ COMMITTED" if write else "REPEATABLE READ READ ONLY"
        connection.exec_driver_sql(f"BEGIN ISOLATION LEVEL {level}")
        connection.exec_driver_sql(f"SET LOCAL lock_timeout = {max(round(patience * 1000), 1)}")
        connection.exec_driver_sql(f"SET LOCAL search_path = {self._schema}")
        if write:
            key = int.from_bytes(sha256(self._schema.encode()).digest()[:8], signed=True)
            connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": key})

    def table_names(self, connection: Connection) -> set[str]:
        query = text("SELECT tablename FROM pg_tables WHERE schemaname = :name")
        return set(connection.scalars(query, {"name": f"{_PREFIX}{self._campaign}"}))

    def _create(self, connection: Connection) -> None:
        connection.exec_driver_sql(f"CREATE SCHEMA IF NOT EXISTS {self._schema}")
        schema.RECORD.create_all(connection, checkfirst=False)
        for statement in (
            "CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql "
            f"AS $$ BEGIN RAISE EXCEPTION '{APPEND_ONLY}'; END $$",
            "CREATE TRIGGER events_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON events "
            "EXECUTE FUNCTION refuse_change()",
            # The planner would otherwise keep samples of the words, which no redaction reaches.
            "ALTER TABLE words ALTER COLUMN text SET STATISTICS 0",
        ):
            connection.exec_driver_sql(statement)

    def _explain(self, error: DBAPIError, *, committing: bool) -> BookError:
        state = getattr(error.orig, "sqlstate", None) or ""
        cause = excerpt(" ".join(str(error.orig).partition("\n")[0].split()), 200).rstrip(".")
        if state in ("55P03", "40P01"):
            return self.busy()
        if state == "53100":
            return self.full()
        if state in ("42P01", "42703", "XX001", "XX002"):
            return self.damaged(cause)
        if state and state[:2] not in ("08", "57"):
            return BookError(f"{self.name} refused: {cause}. {NOTHING_CHANGED}")
        if committing:
            return BookError(
                f"The connection to {self.name} was lost while committing. All of it was recorded "
                "or none: look at 'rollbook log' before trying again."
            )
        if error.connection_invalidated:
            return BookError(
                f"The connection to {self.name} was lost. {NOTHING_CHANGED} Try again."
            )
        return BookError(f"Cannot reach {self.name}: {cause}. Check the server and the URL.")

    def purge(self) -> bool:
        """VACUUM FULL keeps any row that an older transaction could still see."""
        with self.turnstile, self._explained(), self._engine.connect() as connection:
            blocked = connection.exec_driver_sql(
                "SELECT count(*) FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND ("
                f"  age(backend_xid) >= (SELECT age(xmin) FROM {self._schema}.rollbook)"
                "  OR datname = current_database()"
                f"  AND age(backend_xmin) >= (SELECT age(xmin) FROM {self._schema}.rollbook))"
                " AND backend_type IS DISTINCT FROM 'autovacuum worker'"
            ).scalar()
            if blocked:
                return False
            connection.exec_driver_sql(f"SET lock_timeout = {max(round(lock_patience() * 1e3), 1)}")
            # The server only warns a user who may not rewrite the table, so see that it did.
            file = f"SELECT pg_relation_filenode('{self._schema}.words')"
            before = connection.exec_driver_sql(file).scalar()
            connection.exec_driver_sql(f"VACUUM FULL {self._schema}.words")
            return bool(connection.exec_driver_sql(file).scalar() != before)

    def close(self) -> None:
        self._engine.dispose()


def _campaigns(connection: Connection) -> list[str]:
    query = text("SELECT schemaname FROM pg_tables WHERE tablename = :table ORDER BY 1")
    names = connection.scalars(query, {"table": schema.book.name})
    return [name.removeprefix(_PREFIX) for name in names if name.startswith(_PREFIX)]
