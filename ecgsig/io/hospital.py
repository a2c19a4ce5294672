"""Open Holter and hospital formats through ecgdatakit.

Its `FileParser` gives only the first group of a DICOM file and the first series of an aECG, so its parsers
are handed each in turn.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from ecgsig.errors import NoEcgError, ReadError
from ecgsig.io import libraries
from ecgsig.io.kinds import Kind, kind_of
from ecgsig.io.lab import biopac
from ecgsig.io.leads import LeadChoice
from ecgsig.io.signatures import hospital_format, is_recording
from ecgsig.io.stretches import Contents, Stretch, record_of
from ecgsig.io.zones import with_stated_zone
from ecgsig.record import Record

PHILIPS_S, PHILIPS_ECG_S = 11, 10  # The last second holds a calibration pulse.
LONGEST_MEDIAN_S = 2.4  # Carts store 1.2 s. The shortest printed stretch of rhythm lasts 2.5 s.

# ecgdatakit's warnings of damaged samples. A header's checksum is left wrong by anonymisers, and may pass.
_DAMAGE = re.compile(r"may be truncated|CRC32 mismatch in lead|CRC mismatch in:.*Section 6")
_SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "min": 60.0}


def read_hospital(path: Path, lead: LeadChoice, _fs: float | None) -> Record:
    name = hospital_format(path) or ""
    if not is_recording(path):
        raise NoEcgError(f"{path} is a {name} file that holds no ECG waveform")
    libraries.check_size(path, name)
    with libraries.reading(path, name) as caught:
        contents = {"DICOM": _dicom, "HL7 aECG": _aecg, "BIOPAC": biopac}.get(name, _one_group)(path)
        if any(_DAMAGE.search(str(warning.message)) for warning in caught):
            raise libraries.damaged(path, name)
        if not contents.stretches:
            raise NoEcgError(f"{path} holds no recording, or only a median beat")
        return record_of(path, contents, lead)


def _stretch(lead: Any, fs: float, start_s: float) -> Stretch:
    """These are formats for ECG, whatever they call a lead."""
    is_scaled = lead.is_raw and lead.resolution and lead.resolution_unit
    unit = lead.resolution_unit if is_scaled else "" if lead.is_raw else lead.units
    kind: Kind = "other" if kind_of(lead.label, unit) == "other" else "ecg"
    scale, offset = (lead.resolution, lead.offset) if is_scaled else (1.0, 0.0)
    return Stretch(
        lead.label, lead.label, kind, unit, round(float(fs), 9), lead.samples, scale, offset, start_s
    )


def _one_group(path: Path) -> Contents:
    from ecgdatakit import FileParser

    record = FileParser.parse(path, auto_scale=False)
    stated, stretches, notices = record.raw_metadata, [], []
    if "section12_length" in stated:
        raise ReadError(f"{path} holds long-term SCP-ECG data, which is not read; export it as EDF or ISHNE")
    for lead in record.leads:
        fs = 1e6 / us if (us := stated.get("rhythm_sample_interval_us")) else lead.sampling_rate
        stretch = _stretch(lead, fs, (int(lead.annotations.get("start_sample", 1)) - 1) / fs)
        if hospital_format(path) == "Philips XML" and stretch.stop_s == PHILIPS_S:
            stretch = replace(stretch, rows=range(round(PHILIPS_ECG_S * fs)))
        stretches.append(stretch)
    size, held = stated.get("ecg_size", 0), stated.get("samples_per_lead", 0)
    if held < size != held * len(stretches):  # Some ISHNE writers count the samples of all leads.
        notices.append(
            f"The file may be truncated: it holds {held:,} of the {size:,} samples that it states."
        )
    return Contents(stretches, record.recording.date, tuple(notices))


def _dicom(path: Path) -> Contents:
    """Derived groups that are no median beats stand in for the leads that no original one has."""
    import pydicom
    from ecgdatakit.parsing.parsers.dicom_waveform import DICOMWaveformParser

    dataset = pydicom.dcmread(path)
    dataset.pop("WaveformAnnotationSequence", None)
    original: list[Stretch] = []
    derived: list[Stretch] = []
    start = None
    for group in list(dataset.WaveformSequence):
        dataset.WaveformSequence = [group]
        record = DICOMWaveformParser()._parse_dataset(dataset, path)
        start, start_s = record.recording.date, float(group.get("MultiplexGroupTimeOffset") or 0) / 1000
        stretches = [_stretch(lead, group.SamplingFrequency, start_s) for lead in record.leads]
        if group.get("WaveformOriginality") != "DERIVED":
            original += stretches
        else:
            derived += [x for x in stretches if x.stop_s - x.start_s > LONGEST_MEDIAN_S]
    names = {x.name for x in original}
    return Contents([*original, *(x for x in derived if x.name not in names)], start)


def _aecg(path: Path) -> Contents:
    found = list(_sequence_sets(path))
    moments = [moment for *_, moment in found if moment]
    start = with_stated_zone(moments) if moments else None
    stretches = [
        _stretch(lead, fs, after_s + ((moment - start).total_seconds() if moment and start else 0))
        for leads, fs, after_s, moment in found
        for lead in leads
    ]
    return Contents(stretches, start)


def _sequence_sets(path: Path) -> Iterator[tuple[list[Any], float, float, datetime | None]]:
    """The leads of each, their rate, and how long after which moment they start."""
    from ecgdatakit.parsing.helpers.xml import parse_xml_root
    from ecgdatakit.parsing.parsers.hl7_aecg import HL7aECGParser, _parse_ts

    root, parser = parse_xml_root(path.read_bytes()), HL7aECGParser()
    parser._warnings = []
    for series in root.findall("component/series"):
        if series.find("code[@code='REPRESENTATIVE_BEAT']") is not None:
            continue
        for component in series.findall("component[sequenceSet]"):
            (alone := Element("series")).append(component)
            leads, axis = parser._read_sequence_set(alone, "rhythm", path)
            if not leads:
                continue
            is_relative = axis["code"].upper() != "TIME_ABSOLUTE"
            after_s = float(axis["head"] or 0) * _SECONDS[axis["head_unit"] or "s"] if is_relative else 0.0
            moment = None if is_relative else _parse_ts(axis["head"], need_time=True)
            moment = moment or parser._read_recording(series, root, {}).date  # The first that has a time.
            yield leads, axis["sampling_rate_exact"], after_s, moment
