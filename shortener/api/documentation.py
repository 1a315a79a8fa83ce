"""The OpenAPI document's common parts, and a plain page made from it.

Swagger UI and ReDoc need JavaScript and inline styles, which our pages do without.
"""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI
from ninja.openapi.docs import DocsBase

from shortener.api import idempotency
from shortener.api.schemas import Problem

Node = dict[str, Any]

PROBLEMS = {
    400: "The body is not JSON.",
    401: "The token is wrong, revoked, or needed and absent.",
    403: "The caller may not do this.",
    404: "There is no such link.",
    408: "The body stopped or came too slowly.",
    409: "The slug is taken, the link cannot be checked, or this `Idempotency-Key` is in use.",
    410: "The link has been deleted.",
    413: "The body is too large.",
    422: "The input is refused; `code` says why and `field` where.",
    429: "Too many requests; see `Retry-After`.",
    503: "The service is busy, or lacks its database or disk space; see `Retry-After`.",
}
_WITH_BODY = (400, 401, 403, 408, 413, 422, 429, 503)
STATUSES = {
    "get": (400, 401, 403, 404, 422, 503),
    "post": (*_WITH_BODY, 404, 409, 410),
    "patch": (*_WITH_BODY, 404, 409, 410),
    "delete": (401, 403, 404, 409, 422, 503),
}


def complete(document: Node) -> None:
    """Add what holds for every call: errors are problem documents, and most need no token."""
    document["components"]["schemas"]["Problem"] = Problem.model_json_schema()
    # Generated clients take a default for a value that is always there. They would send it with
    # every change, demand it from their callers, or expect it in a response that leaves it out.
    for shape in document["components"]["schemas"].values():
        for field in shape.get("properties", {}).values():
            field.pop("default", None)
    content = {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            if idempotency.takes_key(method, path):
                operation["parameters"] = [*operation["parameters"], idempotency.PARAMETER]
            for status in sorted(STATUSES[method]):
                response = {"description": PROBLEMS[status], "content": content}
                operation["responses"][status] = response
            if not operation.pop("x-needs-token", False):
                operation["security"] = [*operation["security"], {}]


class PlainDocs(DocsBase):
    def render_page(self, request: HttpRequest, api: NinjaAPI, **kwargs: Any) -> HttpResponse:
        document = api.get_openapi_schema()
        calls = [
            _call(method, path, operation)
            for path, operations in document["paths"].items()
            for method, operation in operations.items()
        ]
        shapes = [
            {"name": name, "description": shape.get("description"), "fields": _fields(shape)}
            if "properties" in shape
            else {"name": name, "description": _type(shape)}
            for name, shape in document["components"]["schemas"].items()
            if name != "LinkQuery"
        ]
        context = {"info": document["info"], "calls": calls, "shapes": shapes}
        return render(request, "api/docs.html", context)


def _call(method: str, path: str, operation: Node) -> Node:
    return {
        "method": method.upper(),
        "path": path,
        "description": operation.get("description") or operation["summary"],
        "needs_token": {} not in operation["security"],
        "parameters": [
            _field(each["name"], each["schema"], each["required"])
            for each in operation["parameters"]
        ],
        "body": _shape_of(operation.get("requestBody", {})),
        "answers": [
            (status, _shape_of(response), response["description"])
            for status, response in sorted(operation["responses"].items())
        ],
    }


def _shape_of(message: Node) -> str:
    return "".join(_type(media["schema"]) for media in message.get("content", {}).values())


def _fields(shape: Node) -> list[Node]:
    required = shape.get("required", [])
    return [_field(name, each, name in required) for name, each in shape["properties"].items()]


def _field(name: str, schema: Node, required: bool) -> Node:
    description = schema.get("description", "")
    return {"name": name, "type": _type(schema), "required": required, "description": description}


def _type(schema: Node) -> str:
    if "$ref" in schema:
        return str(schema["$ref"]).rpartition("/")[2]
    if "anyOf" in schema:
        return " | ".join(map(_type, schema["anyOf"]))
    if "items" in schema:
        return f"[{_type(schema['items'])}]"
    if values := schema.get("enum") or ([schema["const"]] if "const" in schema else []):
        return " | ".join(f'"{value}"' for value in values)
    return str(schema.get("format") or schema.get("type", "any"))
