"""Binary PLY, whose faces may have any number of corners.

trimesh takes all faces to be like the first, and VTK crashes on a file that is cut short.
"""

import numpy as np

from shapegas.arrays import Array
from shapegas.specimen import Surface

Property = tuple[str, str, str]  # its name, its type, and for a list the type of its count

TYPES = {
    **dict(zip(("char", "uchar", "short", "ushort", "int", "uint", "float", "double"), "bBhHiIfd")),
    **{name: name for name in np.sctypeDict if name[-1].isdigit()},
}


def parse(content: bytes) -> Surface:
    header, _, rest = content.partition(b"end_header")
    order = ">" if b"binary_big_endian" in header else "<"
    elements: list[tuple[str, int, list[Property]]] = []
    for words in map(str.split, header.decode("ascii", "replace").splitlines()):
        if words[:1] == ["element"]:
            elements.append((words[1], int(words[2]), []))
        elif words[:1] == ["property"]:
            types = [order + np.dtype(TYPES[w]).str[1:] for w in words[1:-1] if w != "list"]
            elements[-1][2].append((words[-1], types[-1], "".join(types[:-1])))
    body = memoryview(rest)[2 if rest.startswith(b"\r\n") and b"\r\n" in header else 1 :]
    vertices, faces = [np.empty((0, 3))], [np.empty((0, 3), np.int64)]
    for name, count, properties in elements:
        while count and properties:
            rows = _like_the_first(body, count, properties)
            body, count = body[rows.nbytes :], count - len(rows)
            if name == "vertex":
                vertices.append(np.column_stack([rows[axis] for axis in "xyz"]))
            elif name == "face":
                corners = rows[next(n for n, *_ in properties if n.startswith("vertex_ind"))]
                faces += [corners[:, [0, n, n + 1]] for n in range(1, corners.shape[1] - 1)]
    return Surface(np.concatenate(vertices, dtype=float), np.concatenate(faces, dtype=np.int64))


def _like_the_first(body: memoryview, most: int, properties: list[Property]) -> Array:
    """The next rows, as far as their lists are as long as in the first."""
    fields: list[tuple[str, str] | tuple[str, str, tuple[int]]] = []
    for name, kind, counter in properties:
        if counter:
            length = int(np.frombuffer(body, counter, 1, np.dtype(fields).itemsize)[0])
            fields += [(f"{name} count", counter), (name, kind, (length,))]
        else:
            fields.append((name, kind))
    layout = np.dtype(fields)
    rows = np.frombuffer(body, layout, min(most, len(body) // layout.itemsize))
    if not len(rows):
        raise ValueError("it is cut short: it has fewer rows than its header says")
    counts, stop = [rows[f"{name} count"] for name, _, counter in properties if counter], 16
    while True:  # in ever longer stretches, as the next row may be unlike already
        unlike = [np.flatnonzero(own[:stop] != own[0])[:1] for own in counts]
        if stop >= len(rows) or any(map(len, unlike)):
            return rows[: min(np.concatenate([[len(rows)], *unlike]))]
        stop *= 16
