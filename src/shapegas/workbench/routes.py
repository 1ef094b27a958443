"""The server's addresses. All lie under its key, and none takes the name of a file to read."""

import hmac
import io
import json
import tempfile
from pathlib import Path
from typing import Any

from flask import (
    Blueprint,
    Flask,
    Response,
    abort,
    redirect,
    request,
    send_file,
    send_from_directory,
)
from flask.typing import ResponseReturnValue

from shapegas.errors import ShapegasError
from shapegas.report.page import report_html
from shapegas.report.templates import WEB, render
from shapegas.specimen import Specimen
from shapegas.workbench import downloads, views
from shapegas.workbench.bench import Bench
from shapegas.workbench.group_tables import stored_table
from shapegas.workbench.media import Photos
from shapegas.workbench.pdf import as_pdf

LARGEST_REQUEST = 200_000_000  # bytes
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def application(bench: Bench, key: str, port: int) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    hosts = [f"{name}:{port}" for name in ("127.0.0.1", "localhost")]

    @app.before_request
    def guard() -> None:
        """Another site's page may send requests here, even under a name that it points at us."""
        host, given = request.headers.get("Host"), request.path[1:].partition("/")[0]
        is_ours = host in hosts and request.headers.get("Origin") in (None, f"http://{host}")
        if not (is_ours and hmac.compare_digest(given.encode(errors="replace"), key.encode())):
            abort(403, "Use the whole address that shapegas printed.")

    @app.after_request
    def with_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.errorhandler(ShapegasError)
    @app.errorhandler(OSError)
    def refuse(error: Exception) -> ResponseReturnValue:
        return {"error": str(error)}, 409

    for pages in (_pages(bench), _editing(bench), _media(bench)):
        app.register_blueprint(pages, url_prefix=f"/{key}")
    return app


def _pages(bench: Bench) -> Blueprint:
    pages = Blueprint("pages", __name__)

    @pages.get("/")
    def landmarks() -> ResponseReturnValue:
        return render("workbench.html", title=(bench.inputs or bench.out).name).encode(
            errors="replace"
        )

    @pages.get("/results")
    def results() -> ResponseReturnValue:
        with bench.lock:
            bench.refresh()
            study, edition = bench.catalogue.study, bench.edition
        if study is None:
            return redirect("./")
        served = {"edition": edition, "downloads": downloads.offered(bench, study)}
        return report_html(study, served=served)

    @pages.get("/web/<path:name>")
    def web(name: str) -> ResponseReturnValue:
        kinds = {".js": "text/javascript", ".css": "text/css"}  # Windows may know them wrongly
        kind = kinds.get(Path(name).suffix) or abort(404)
        return send_from_directory(WEB, name, mimetype=kind)

    @pages.get("/download/<name>")
    def download(name: str) -> ResponseReturnValue:
        with tempfile.TemporaryDirectory() as folder:
            path, remarks = downloads.made(bench, name, Path(folder))
            response = send_file(
                io.BytesIO(path.read_bytes()), download_name=name, as_attachment=True
            )
        response.headers["Remarks"] = json.dumps(remarks)
        return response

    @pages.post("/pdf")
    def pdf() -> ResponseReturnValue:
        return Response(as_pdf(_asked()), mimetype="application/pdf")

    return pages


def _editing(bench: Bench) -> Blueprint:
    editing = Blueprint("editing", __name__)

    @editing.post("/view")
    def view() -> ResponseReturnValue:
        """Nothing, if the page has the present `version`."""
        asked = _asked()
        with bench.lock:
            bench.refresh()
            if asked.get("version") == bench.version:
                return "", 204
            return views.view(bench, asked) if "open" in asked else views.status(bench)

    @editing.post("/edit")
    def edit() -> ResponseReturnValue:
        asked = _asked()
        action, name = str(asked.pop("action", "")), asked.pop("specimen", None)
        with bench.lock:
            bench.refresh()
            if action in ("undo", "redo"):
                bench.undo(again=action == "redo")
            else:
                bench.edit(name, action, asked)
        return "", 204

    @editing.post("/update")
    def update() -> ResponseReturnValue:
        asked, test = _asked(), None
        if "by" in asked:
            test = [
                f"--{name}={asked[name]}" for name in ("by", "subject", "ss") if asked.get(name)
            ]
            test += [f"--{name}" for name in ("map", "correct-size") if asked.get(name)]
        with bench.lock:
            bench.refresh()
            bench.update(str(asked.get("route", "same")), test)
        return "", 204

    @editing.post("/groups")
    def groups() -> ResponseReturnValue:
        with bench.lock:
            study = bench.catalogue.study or abort(404)
            table = stored_table(bench.out, request.args["name"], request.get_data(), study)
            bench.update(test=["--groups", str(table)])
        return "", 204

    @editing.post("/stop")
    def stop() -> ResponseReturnValue:
        bench.stop()
        return "", 204

    return editing


def _media(bench: Bench) -> Blueprint:
    media, photos = Blueprint("media", __name__), Photos()

    def specimen(edition: int, number: int) -> Specimen:
        entries = bench.catalogue.entries if edition == bench.edition else []
        entry = entries[number] if number < len(entries) else None
        return entry if isinstance(entry, Specimen) else abort(404)

    @media.get("/photo/<int:edition>/<int:number>/<int(max=30):level>/<int:column>/<int:row>")
    def photo(edition: int, number: int, level: int, column: int, row: int) -> ResponseReturnValue:
        content, kind = photos.tile(specimen(edition, number).photo, level, column, row)
        return Response(content, mimetype=kind, headers={"Cache-Control": "private, max-age=300"})

    @media.get("/geometry/<int:edition>/<int:number>")
    def geometry(edition: int, number: int) -> ResponseReturnValue:
        return bench.scans.geometry(bench.catalogue, specimen(edition, number))

    return media


def _asked() -> dict[str, Any]:
    asked = request.get_json()
    return asked if isinstance(asked, dict) else abort(400)
