#include <ogr_geometry.h>

#include "drivers/gis/outlines/check_coordinates.hpp"
#include "drivers/gis/outlines/outlines.hpp"

namespace flotilla::gis {
namespace {

Path ring_of(const OGRLineString& line) {
  Path ring;
  for (const OGRPoint& point : line) ring.push_back({point.getX(), point.getY()});
  if (ring.size() > 1 && ring.front() == ring.back()) ring.pop_back();
  return ring;
}

void collect(const OGRGeometry& geometry, std::vector<Polygon>& polygons,
             OGRMultiLineString& lines) {
  if (geometry.IsEmpty() != 0) return;
  const OGRwkbGeometryType type = wkbFlatten(geometry.getGeometryType());
  if (type == wkbPolygon) {
    const OGRPolygon& polygon = *geometry.toPolygon();
    polygons.push_back({ring_of(*polygon.getExteriorRing())});
    for (int i = 0; i < polygon.getNumInteriorRings(); ++i) {
      polygons.back().holes.push_back(ring_of(*polygon.getInteriorRing(i)));
    }
  } else if (type == wkbLineString) {
    OGRLineString line(*geometry.toLineString());
    lines.addGeometry(&line);
  } else if (OGR_GT_IsSubClassOf(type, wkbGeometryCollection) != 0) {
    for (const OGRGeometry* member : *geometry.toGeometryCollection()) {
      collect(*member, polygons, lines);
    }
  }
}

/// The faces that lines enclose, less those that are islands in another.
std::vector<Polygon> enclosed_areas(OGRMultiLineString& lines) {
  lines.flattenTo2D();
  const std::unique_ptr<OGRGeometry> noded(lines.Union(&lines));
  const std::unique_ptr<OGRGeometry> joined(
      OGRGeometryFactory::forceToMultiLineString(noded ? noded->clone() : lines.clone()));
  const std::unique_ptr<OGRGeometry> faces(joined->Polygonize());
  if (!faces || faces->IsEmpty() != 0) return {};
  std::vector<OGRGeometry*> shells;
  for (OGRGeometry* face : *faces->toGeometryCollection()) {
    auto shell = std::make_unique<OGRPolygon>();
    shell->addRing(face->toPolygon()->getExteriorRing());
    shells.push_back(shell.release());
  }
  const std::unique_ptr<OGRGeometry> nested(OGRGeometryFactory::organizePolygons(
      shells.data(), static_cast<int>(shells.size()), nullptr));
  std::vector<Polygon> polygons;
  collect(*nested, polygons, lines);
  return polygons;
}

}  // namespace

std::vector<Polygon> layer_polygons(OGRLayerH layer, bool from_lines) {
  std::vector<Polygon> polygons;
  OGRMultiLineString lines;
  OGR_L_ResetReading(layer);
  while (const Feature feature{OGR_L_GetNextFeature(layer)}) {
    const OGRGeometry* geometry = OGRGeometry::FromHandle(OGR_F_GetGeometryRef(feature.get()));
    if (geometry == nullptr) continue;
    collect(*std::unique_ptr<OGRGeometry>(geometry->getLinearGeometry()), polygons, lines);
  }
  return from_lines && lines.IsEmpty() == 0 ? enclosed_areas(lines) : polygons;
}

Result<std::vector<Outlines>> vector_outlines(GDALDatasetH dataset, const std::string& crs) {
  FLOTILLA_TRY(check_coordinates(dataset));
  std::vector<Outlines> layers;
  // Lines beside polygons are tracks or contours, so they count only in a file with no polygon.
  for (const bool from_lines : {false, true}) {
    for (int i = 0; i < GDALDatasetGetLayerCount(dataset); ++i) {
      OGRLayerH layer = GDALDatasetGetLayer(dataset, i);
      std::vector<Polygon> polygons = layer_polygons(layer, from_lines);
      if (polygons.empty()) continue;
      layers.push_back({std::move(polygons), FLOTILLA_TRY(layer_crs(dataset, layer, crs))});
      layers.back().is_local = !layers.back().crs && crs == kLocal;
    }
    if (!layers.empty()) break;
  }
  return layers;
}

}  // namespace flotilla::gis
