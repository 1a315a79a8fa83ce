"""The shape of YOURLS's responses. Its fixed messages stay in English, since clients match them."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

from django.http import HttpResponse

Parameters = Mapping[str, str]
Fields = dict[str, Any]

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Response:
    fields: Fields
    plain: str
    retry_after: int = 0

    @property
    def status(self) -> int:
        return int(self.fields.get("statusCode") or self.fields.get("errorCode") or 200)


def success(fields: Fields, plain: str) -> Response:
    return Response({"statusCode": "200", "message": "success"} | fields, plain)


def error(status: int, message: str, **fields: str) -> Response:
    return Response({"errorCode": str(status), "message": message} | fields, message)


def failure(status: int, code: str, message: str) -> Fields:
    """The fields of a `shorturl` that failed."""
    numbers = {"errorCode": str(status), "statusCode": str(status)}
    return {"status": "fail", "code": f"error:{code}", "message": message} | numbers


def respond(response: Response, parameters: Parameters) -> HttpResponse:
    fields = response.fields
    if "callback" in parameters:
        fields = fields | {"callback": parameters["callback"]}
    match parameters.get("format", "xml"):
        case "xml":
            root = _element("root", fields)
            body = ElementTree.tostring(root, "utf-8", xml_declaration=True)
            content_type = "application/xml"
        case "json" | "jsonp":
            body, content_type = json.dumps(fields), "application/json"
        case _:
            body, content_type = response.plain, "text/plain"
    http_response = HttpResponse(body, f"{content_type}; charset=utf-8", response.status)
    if response.retry_after:
        http_response["Retry-After"] = response.retry_after
    return http_response


def _element(name: str, value: object) -> ElementTree.Element:
    element = ElementTree.Element(name)
    if isinstance(value, dict):
        element.extend([_element(*item) for item in value.items()])
    else:
        element.text = _NOT_IN_XML.sub("\ufffd", str(value))
    return element
