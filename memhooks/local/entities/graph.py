"""Reading the graph's index: entities, their neighbours, and the memories that tie them."""

from collections.abc import Callable, Iterable
from math import log
from sqlite3 import Connection
from typing import NamedTuple

from memhooks.local import database


class Node(NamedTuple):
    id: int
    name: str
    kind: str
    memories: int


class Tie(NamedTuple):
    node: Node
    shared: int  # memories that name both
    strength: float


class Graph:
    """The index without the memories whose ids are hidden."""

    def __init__(self, db: Connection, is_hidden: Callable[[str], bool] | None = None) -> None:
        self._db = db
        rows = db.execute("SELECT id, name FROM memories") if is_hidden else ()
        hidden = database.id_list(row for row, name in rows if is_hidden and is_hidden(name))
        db.execute(f"CREATE TEMP VIEW shown AS SELECT * FROM edges WHERE memory NOT IN {hidden}")
        query = "SELECT id, name, kind, count(*) FROM shown JOIN entities ON id = entity GROUP BY entity"
        self.nodes = {row[0]: Node(*row) for row in db.execute(query)}

    def best_connected(self, left_out: Iterable[Node]) -> list[tuple[Node, int]]:
        """Each with its number of neighbours, most first."""
        listed = database.id_list(node.id for node in left_out)
        query = f"""SELECT a.entity, count(DISTINCT b.entity) FROM shown a CROSS JOIN edges b USING (memory)
            WHERE a.entity != b.entity AND a.entity NOT IN {listed} AND b.entity NOT IN {listed} GROUP BY a.entity"""
        counted = [(self.nodes[entity], count) for entity, count in self._db.execute(query)]
        return sorted(counted, key=lambda pair: (-pair[1], -pair[0].memories, pair[0].name))

    def ties(self, centre: Node) -> list[Tie]:
        """Strongest first. A memory counts for less the more it names, and so does a name that many hold."""
        query = """SELECT other.entity, count(*), sum(4.0 / (size + 2))
            FROM shown own JOIN edges other USING (memory) JOIN memories ON id = memory
            WHERE own.entity = ?1 AND other.entity != ?1 GROUP BY other.entity"""
        total = self._db.execute("SELECT count(*) FROM memories").fetchone()[0]
        ties = [
            Tie(self.nodes[entity], shared, votes * log(1 + total / self.nodes[entity].memories))
            for entity, shared, votes in self._db.execute(query, (centre.id,))
        ]
        return sorted(ties, key=lambda tie: (-round(tie.strength, 6), tie.node.name))

    def evidence(self, one: Node, other: Node, limit: int) -> list[tuple[str, str]]:
        """Source and id of the memories that name both: the newest, though narrow ones before wide ones."""
        query = """SELECT source, name FROM shown a JOIN edges b USING (memory) JOIN memories ON id = memory
            WHERE a.entity = ? AND b.entity = ? ORDER BY size > 6, time DESC, id DESC LIMIT ?"""
        return self._db.execute(query, (one.id, other.id, limit)).fetchall()

    def links(self, nodes: Iterable[Node]) -> list[tuple[Node, Node, int]]:
        """Each pair of these that are neighbours, with how many memories they share."""
        listed = database.id_list(node.id for node in nodes)
        query = f"""SELECT a.entity, b.entity, count(*) FROM shown a JOIN edges b USING (memory)
            WHERE a.entity IN {listed} AND +b.entity IN {listed} AND a.entity < +b.entity
            GROUP BY 1, 2 ORDER BY 3 DESC"""
        return [(self.nodes[one], self.nodes[other], shared) for one, other, shared in self._db.execute(query)]
