from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from shaketable.device.wire.codes import Command
from shaketable.device.wire.commands import decode_fields, encode_command
from shaketable.device.wire.framing import Deframer, frame
from shaketable.device.wire.reports import Identity, Reply, Sample, Status, decode_report, encode_report

payloads = st.binary(min_size=1, max_size=62)


def fed(stream, cuts):
    deframer = Deframer()
    edges = [0, *sorted(cut % (len(stream) + 1) for cut in cuts), len(stream)]
    return [payload for a, b in pairwise(edges) for payload in deframer.feed(stream[a:b])]


def test_the_crc_has_the_catalogued_check_value():
    assert frame(b"123456789") == b"\x0c123456789\xb1\x29\x00"


def test_setpoints_are_byte_exact():
    data = encode_command(Command.SETPOINTS, 7, (1, 256, 1, -2, 3))
    assert data[:-3] == bytes.fromhex("04 0c0701 0201 01 05 01feff03 03")
    assert Deframer().feed(data) == [bytes.fromhex("0c 07 01 00010000 01 feff 0300")]


@given(st.lists(payloads, max_size=8), st.lists(st.integers(0, 600)))
def test_any_split_gives_the_same_frames(sent, cuts):
    assert fed(b"".join(map(frame, sent)), cuts) == sent


@given(st.binary(max_size=400), payloads, payloads, st.lists(st.integers(0, 600)))
def test_after_any_junk_the_next_whole_frame_is_found(junk, torn, good, cuts):
    found = fed(junk + frame(torn) + frame(good), cuts)
    assert found[-1] == good
    for payload in found:
        decode_report(payload)


@given(payloads, payloads, st.integers(0, 999), st.integers(1, 255), st.booleans())
def test_a_damaged_frame_is_dropped_and_counted(first, second, where, flip, drop):
    data = bytearray(frame(first))
    where %= len(data) - 1
    data[where : where + 1] = b"" if drop else bytes([data[where] ^ flip])
    deframer = Deframer()
    assert deframer.feed(bytes(data) + frame(second)) == [second]
    assert deframer.bad_frames >= 1


@given(st.sampled_from(list(Command)), st.binary(max_size=60))
def test_a_body_of_any_length_is_decoded_or_refused(command, body):
    fields = decode_fields(command, body)
    assert fields is None or Deframer().feed(encode_command(command, 0, fields))[0][2:] == body


def test_reports_survive_the_round_trip():
    reports = [
        Identity(1, 2, 1, 0, 0, 200, 256, 192, 200, 6, 2),
        Reply(9, 6, 0, 0, b"\x68\x00\x01"),
        Status(65535, 3, 5, 17, 0, 0, 1, 0, -4000, 70000, 69800, 2),
        Sample(1, 2, 3, 0, -1, (0, -32768, 32767)),
    ]
    assert [decode_report(p) for p in Deframer().feed(b"".join(map(encode_report, reports)))] == reports


def test_another_protocol_is_recognised_whatever_follows_its_number():
    assert decode_report(b"\x81SHKT\x07anything").protocol == 7
