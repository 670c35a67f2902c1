#!/usr/bin/python3
"""Maps one made-up survey of a million rows in each format, and prints the memory that it takes."""

import argparse
import json
import sqlite3
import struct
import subprocess
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
from osgeo import gdal, ogr, osr

START_S = 1_748_908_800  # Midnight, on 3 June 2025.
PERIOD_S = 0.05

Survey = npt.NDArray[np.float64]  # A row is the time in seconds, longitude, latitude and depth.
Writer = Callable[[Path, Survey], None]


def make_survey(rows: int) -> Survey:
    """A boat sweeps 2 km by 2 km in 40 lanes, over a smooth bed, with noise."""
    north = np.arange(rows) / rows
    east = (np.sin(40 * np.pi * north) + 1) / 2
    depth = 5 + np.sin(6 * east) * np.cos(9 * north)
    depth += np.random.default_rng(1).normal(0, 0.05, rows)
    columns = [np.arange(rows) * PERIOD_S, 10 + 0.028 * east, 50 + 0.018 * north, depth]
    return np.column_stack(columns)


def lines(survey: Survey, row: str) -> Iterator[str]:
    return map(row.format, *survey.T.tolist())


def text(head: str, row: str, foot: str = "") -> Writer:
    def write(file: Path, survey: Survey) -> None:
        file.write_text(head + "".join(lines(survey, row)).removesuffix(",") + foot)

    return write


def write_nmea(file: Path, survey: Survey) -> None:
    with file.open("w") as log:
        for time_s, lon, lat, depth in survey.tolist():
            clock = f"{time_s // 3600:02.0f}{time_s // 60 % 60:02.0f}{time_s % 60:05.2f}"
            place = f"50{(lat - 50) * 60:08.5f},N,010{(lon - 10) * 60:08.5f},E"
            log.write(f"$GPRMC,{clock},A,{place},3.0,0.0,030625,,\n$SDDPT,{depth:.2f},0.0\n")


def packed(survey: Survey, *fields: tuple[str, Any]) -> npt.NDArray[np.uint8]:
    """One row of bytes for each row of the survey."""
    records = np.zeros(len(survey), [(str(i), code) for i, (code, _) in enumerate(fields)])
    for index, (_, values) in enumerate(fields):
        records[str(index)] = values
    return records.view(np.uint8).reshape(len(survey), -1)


def write_dataflash(file: Path, survey: Survey) -> None:
    time_s, lon, lat, depth = survey.T
    layout = (b"\xa3\x95\x80", 1, 23, b"DPTH", b"QLLf", b"TimeUS,Lat,Lng,Depth")
    fields = ("<u8", time_s * 1e6), ("<i4", lat * 1e7), ("<i4", lon * 1e7), ("<f4", depth)
    messages = packed(survey, ("S3", b"\xa3\x95\x01"), *fields)
    file.write_bytes(struct.pack("3sBB4s16s64s", *layout) + messages.tobytes())


def write_tlog(file: Path, survey: Survey) -> None:
    """WATER_DEPTH, in MAVLink 2."""
    time_s, lon, lat, depth = survey.T
    header = struct.pack("<6BHB", 38, 0, 0, 0, 1, 1, 11038, 0)
    fields = ("<u4", 0), ("<i4", lat * 1e7), ("<i4", lon * 1e7), ("S16", b""), ("<f4", depth)
    body = packed(survey, ("S9", header), *fields, ("S5", b""), ("u1", 1))
    crc = np.full(len(survey), 0xFFFF, np.uint16)
    crc_extra = np.full(len(survey), 47, np.uint8)
    for byte in (*body.T, crc_extra):
        low = byte ^ crc.astype(np.uint8)
        mixed = (low ^ (low << 4)).astype(np.uint16)
        crc = (crc >> 8) ^ (mixed << 8) ^ (mixed << 3) ^ (mixed >> 4)
    start = packed(survey, (">u8", (START_S + time_s) * 1e6), ("u1", 0xFD))
    file.write_bytes(np.hstack([start, body, packed(survey, ("<u2", crc))]).tobytes())


def write_netcdf(file: Path, survey: Survey) -> None:
    dataset = gdal.GetDriverByName("netCDF").CreateMultiDimensional(str(file))
    group = dataset.GetRootGroup()
    along = [group.CreateDimension("obs", None, None, len(survey))]
    units = "seconds since 2025-06-03", "degrees_east", "degrees_north", "m"
    for name, unit, values in zip(("time", "lon", "lat", "depth"), units, survey.T):
        variable = group.CreateMDArray(name, along, gdal.ExtendedDataType.Create(gdal.GDT_Float64))
        variable.SetUnit(unit)
        variable.Write(values.tobytes())


def write_geopackage(file: Path, survey: Survey) -> None:
    wgs84 = osr.SpatialReference()
    wgs84.ImportFromEPSG(4326)
    dataset = ogr.GetDriverByName("GPKG").CreateDataSource(str(file))
    layer = dataset.CreateLayer("soundings", wgs84, ogr.wkbPoint, ["SPATIAL_INDEX=NO"])
    layer.CreateField(ogr.FieldDefn("depth", ogr.OFTReal))
    del layer, dataset
    point = struct.Struct("<2sBBiBIdd")
    rows = ((point.pack(b"GP", 0, 1, 4326, 1, 1, x, y), z) for _, x, y, z in survey.tolist())
    with sqlite3.connect(file) as database:
        database.executemany("INSERT INTO soundings (geom, depth) VALUES (?, ?)", rows)


def write_workbook(file: Path, survey: Survey) -> None:
    names = ("lon", "lat", "depth")
    head = "".join(f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in names)
    row = "<c><v>{1:.7f}</v></c><c><v>{2:.7f}</v></c><c><v>{3:.2f}</v></c>"
    rows = (f'<row r="{i}">{cells}</row>' for i, cells in enumerate([head, *lines(survey, row)], 1))
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
    parts = {
        "[Content_Types].xml": f'<Types><Override ContentType="{kind}"/></Types>',
        "xl/workbook.xml": '<workbook><sheets><sheet name="a" r:id="a"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": '<Relationships><Relationship Id="a" Target="a.xml" '
        'Type="relationships/worksheet"/></Relationships>',
        "xl/a.xml": f"<worksheet><sheetData>{''.join(rows)}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as workbook:
        for name, content in parts.items():
            workbook.writestr(name, content)


def write_open_document(file: Path, survey: Survey) -> None:
    def row(*cells: str) -> str:
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    name = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'
    head = row(*map(name.format, ("lon", "lat", "depth")))
    rows = lines(survey, row(*map(number.format, ("{1:.7f}", "{2:.7f}", "{3:.2f}"))))
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as workbook:
        workbook.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        workbook.writestr(
            "content.xml",
            '<office:document-content><office:body><office:spreadsheet><table:table table:name="a">'
            f"{head}{''.join(rows)}"
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )


def converted(driver: str, *layer_options: str) -> Writer:
    def write(file: Path, survey: Survey) -> None:
        source = file.with_suffix(".gpkg")
        write_geopackage(source, survey)
        gdal.VectorTranslate(
            str(file), str(source), format=driver, layerCreationOptions=list(layer_options)
        )

    return write


write_kml = text(
    "<kml><Document>\n",
    '<Placemark><ExtendedData><Data name="depth"><value>{3:.2f}</value></Data></ExtendedData>'
    "<Point><coordinates>{1:.7f},{2:.7f}</coordinates></Point></Placemark>\n",
    "</Document></kml>",
)


def write_kmz(file: Path, survey: Survey) -> None:
    write_kml(file.with_suffix(".kml"), survey)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(file.with_suffix(".kml"), "doc.kml")


# There is no .xls here: a sheet of it holds only 65,536 rows.
WRITERS: dict[str, Writer] = {
    "csv": text("lon,lat,depth\n", "{1:.7f},{2:.7f},{3:.2f}\n"),
    "xlsx": write_workbook,
    "ods": write_open_document,
    "html": text(
        "<html><table><tr><th>lon<th>lat<th>depth\n",
        "<tr><td>{1:.7f}</td><td>{2:.7f}</td><td>{3:.2f}</td></tr>\n",
        "</table></html>",
    ),
    "gpkg": write_geopackage,
    "shp": converted("ESRI Shapefile"),
    "fgb": converted("FlatGeobuf", "SPATIAL_INDEX=NO"),
    "gml": converted("GML"),
    "kml": write_kml,
    "kmz": write_kmz,
    "geojson": text(
        '{"type": "FeatureCollection", "features": [',
        '\n{{"type": "Feature", "properties": {{"depth": {3:.2f}}}, '
        '"geometry": {{"type": "Point", "coordinates": [{1:.7f}, {2:.7f}]}}}},',
        "]}",
    ),
    "gpx": text(
        "<gpx><trk><trkseg>\n",
        '<trkpt lon="{1:.7f}" lat="{2:.7f}">'
        "<extensions><Depth>{3:.2f}</Depth></extensions></trkpt>\n",
        "</trkseg></trk></gpx>",
    ),
    "nc": write_netcdf,
    "cnv": text(
        "# name 0 = longitude: Longitude [deg]\n# name 1 = latitude: Latitude [deg]\n"
        "# name 2 = depFM: Depth [fresh water, m]\n*END*\n",
        "{1:11.6f}{2:11.6f}{3:11.3f}\n",
    ),
    "nmea": write_nmea,
    "bin": write_dataflash,
    "log": text(
        "FMT, 1, 23, DPTH, QLLf, TimeUS,Lat,Lng,Depth\n",
        "DPTH, {0:.2f}e6, {2:.7f}, {1:.7f}, {3:.2f}\n",
    ),
    "tlog": write_tlog,
}


def measure(program: Path, file: Path) -> str:
    # GNU time, since a child of this process would begin with its memory.
    usage = file.with_name("usage")
    command = [program, "map", file, "--value", "depth", "--out", file.parent]
    timed = ["/usr/bin/time", "-o", usage, "-f", "%U %S %M", *command]
    subprocess.run(list(map(str, timed)), check=True, stdout=subprocess.DEVNULL)
    user_s, system_s, memory_kb = map(float, usage.read_text().split())
    summary = json.loads(file.with_name("summary.json").read_text())
    return (
        f"{file.suffix:<8} {file.stat().st_size >> 20:4} MB file  {summary['samples']} rows  "
        f"{user_s + system_s:5.1f} s CPU  {memory_kb / 1024:4.0f} MB  "
        f"R2 {summary['parameters']['depth']['cv_r2']:.3f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).resolve().parents[1] / "build/release/bin/flotilla"
    parser.add_argument("--program", type=Path, default=built)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("formats", nargs="*", default=list(WRITERS), help=" ".join(WRITERS))
    options = parser.parse_args()
    gdal.UseExceptions()
    survey = make_survey(options.rows)
    for extension in options.formats:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, f"survey.{extension}")
            WRITERS[extension](file, survey)
            print(measure(options.program, file), flush=True)


if __name__ == "__main__":
    main()
