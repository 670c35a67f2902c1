#include "app/pictures/png.hpp"

#include <cairo.h>
#include <librsvg/rsvg.h>

#include <cmath>
#include <memory>

namespace flotilla::pictures {
namespace {

template <class T, auto Release>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(Release), Release>>;
using Surface = Owned<cairo_surface_t, cairo_surface_destroy>;

Result<std::string> png_of(const Surface& surface) {
  std::string png;
  const auto append = [](void* to, const unsigned char* bytes, unsigned count) {
    static_cast<std::string*>(to)->append(bytes, bytes + count);
    return CAIRO_STATUS_SUCCESS;
  };
  const cairo_status_t status = cairo_surface_write_to_png_stream(surface.get(), append, &png);
  if (status != CAIRO_STATUS_SUCCESS)
    return failed("cannot make a PNG: {}", cairo_status_to_string(status));
  return png;
}

Result<std::string> drawing_failed(GError* error) {
  const Owned<GError, g_error_free> owned(error);
  return failed("cannot draw it: {}", error->message);
}

}  // namespace

Result<std::string> to_png(Image image) {
  return png_of(Surface(cairo_image_surface_create_for_data(
      reinterpret_cast<unsigned char*>(image.pixels.data()), CAIRO_FORMAT_ARGB32, image.columns,
      image.rows, image.columns * static_cast<int>(sizeof(std::uint32_t)))));
}

Result<std::string> rasterise(const std::string& svg, double zoom) {
  const Owned<GInputStream, g_object_unref> stream(
      g_memory_input_stream_new_from_data(svg.data(), std::ssize(svg), nullptr));
  GError* error = nullptr;
  // A fine map's embedded image is longer than the XML parser otherwise allows.
  const Owned<RsvgHandle, g_object_unref> drawing(rsvg_handle_new_from_stream_sync(
      stream.get(), nullptr, RSVG_HANDLE_FLAG_UNLIMITED, nullptr, &error));
  if (!drawing) return drawing_failed(error);
  RsvgRectangle page{};
  rsvg_handle_get_intrinsic_size_in_pixels(drawing.get(), &page.width, &page.height);
  page.width = std::round(page.width * zoom);
  page.height = std::round(page.height * zoom);
  const Surface surface(cairo_image_surface_create(CAIRO_FORMAT_RGB24, static_cast<int>(page.width),
                                                   static_cast<int>(page.height)));
  const Owned<cairo_t, cairo_destroy> pen(cairo_create(surface.get()));
  if (rsvg_handle_render_document(drawing.get(), pen.get(), &page, &error) == 0)
    return drawing_failed(error);
  return png_of(surface);
}

}  // namespace flotilla::pictures
