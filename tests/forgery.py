"""A dishonest keeper's workbench."""

import json
from collections import Counter
from pathlib import Path

import rfc8785
from sqlalchemy import text

from rollbook.domain.record.merkle import Tree
from tests.second_verifier import merkle_root
from tests.support import drop_triggers, keeper_with_sql


class Record:
    def __init__(self, archive):
        self.header, *self.lines, self.closing = map(json.loads, archive.splitlines())

    def all(self, kind):
        return [line for line in self.lines if line["entry"]["type"] == kind]

    def data(self, kind, which=0):
        return self.all(kind)[which]["entry"]["data"]

    def remove(self, *lines):
        self.lines = [line for line in self.lines if line not in lines]

    def rehash(self):
        """Cover every track: positions, versions, leaves and the root."""
        versions, entries = Counter(), []
        for position, line in enumerate(self.lines, 1):
            versions[line["entry"]["stream"]] += 1
            line["entry"]["version"] = versions[line["entry"]["stream"]]
            entries.append(rfc8785.dumps(line["entry"]))
            line.update(position=position, leaf=merkle_root(entries[-1:]).hex())
        self.header["campaign"] = self.data("CampaignStarted")["campaign"]
        self.closing = {"size": len(entries), "root": merkle_root(entries).hex()}
        self.rehashed = True

    def to_archive(self, path="forged.jsonl"):
        parts = (self.header, *self.lines, self.closing)
        Path(path).write_bytes(b"".join(rfc8785.dumps(part) + b"\n" for part in parts))
        return path

    def to_book(self):
        """Make the book's rows say what this record says."""
        with keeper_with_sql() as sql:
            drop_triggers(sql)
            for statement in ("BEGIN", "DELETE FROM events", "DELETE FROM words"):
                sql.exec_driver_sql(statement)
            for line in self.lines:
                row = line["entry"] | line | {"entry": rfc8785.dumps(line["entry"])}
                sql.execute(
                    text(
                        "INSERT INTO events VALUES (:position,:stream,:version,:type,:entry,:leaf)"
                    ),
                    row | {"leaf": bytes.fromhex(line["leaf"])},
                )
                for slot, words in enumerate(line["words"]):
                    sql.execute(
                        text("INSERT INTO words VALUES (:position,:slot,:commitment,:salt,:text)"),
                        words | {"position": line["position"], "slot": slot},
                    )
            if hasattr(self, "rehashed"):
                tree = Tree()
                tree.extend([bytes.fromhex(line["leaf"]) for line in self.lines])
                update = text("UPDATE rollbook SET size = :size, peaks = :peaks")
                sql.execute(update, {"size": tree.size, "peaks": b"".join(tree.peaks)})
            sql.exec_driver_sql("COMMIT")
