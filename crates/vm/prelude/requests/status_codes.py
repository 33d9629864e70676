"""Statuses by name: `codes.ok`, `codes.NOT_FOUND`, `codes["created"]`."""

__all__ = ["codes"]

_NAMES = """
    100 continue 101 switching_protocols 102 processing
    200 ok okay all_ok 201 created 202 accepted 203 non_authoritative_information 204 no_content
    205 reset_content 206 partial_content partial 207 multi_status 208 already_reported 226 im_used
    300 multiple_choices 301 moved_permanently moved 302 found 303 see_other other 304 not_modified
    305 use_proxy 307 temporary_redirect temporary 308 permanent_redirect
    400 bad_request bad 401 unauthorized 402 payment_required 403 forbidden 404 not_found
    405 method_not_allowed not_allowed 406 not_acceptable 407 proxy_authentication_required
    408 request_timeout timeout 409 conflict 410 gone 411 length_required 412 precondition_failed
    413 request_entity_too_large content_too_large 414 request_uri_too_large uri_too_long
    415 unsupported_media_type 416 requested_range_not_satisfiable range_not_satisfiable
    417 expectation_failed 418 im_a_teapot teapot 421 misdirected_request
    422 unprocessable_entity unprocessable unprocessable_content 423 locked 424 failed_dependency
    425 too_early 426 upgrade_required 428 precondition_required 429 too_many_requests too_many
    431 header_fields_too_large 451 unavailable_for_legal_reasons
    500 internal_server_error server_error 501 not_implemented 502 bad_gateway
    503 service_unavailable unavailable 504 gateway_timeout 505 http_version_not_supported
    507 insufficient_storage 510 not_extended 511 network_authentication_required
"""


class _Codes:
    def __repr__(self) -> str:
        return "<lookup 'status_codes'>"

    def __getattr__(self, name: str) -> int:
        status = self.get(name)
        if status is None:
            raise AttributeError(f"no status is called {name!r}")
        return status

    def __getitem__(self, name: str) -> int | None:
        return self.get(name)

    def get(self, name: str, default: object = None) -> object:
        for word in _NAMES.split():
            if word.isdigit():
                status = int(word)
            elif name in (word, word.upper()):
                return status
        return default


codes = _Codes()
