# Joins the page, its bundled script and style, and Leaflet into the constants of page_text.hpp.
file(READ ${LEAFLET}/leaflet.min.js leaflet_script)
file(READ ${LEAFLET}/leaflet.css leaflet_style)
file(READ ${BUNDLE}/main.js own_script)
file(READ ${BUNDLE}/style.css own_style)
file(READ page/index.html markup)

string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" leaflet_script "${leaflet_script}")
set(credit "Leaflet, https://leafletjs.com, (c) Vladimir Agafonkin and CloudMade, BSD 2-Clause")
set(script "/* ${credit} */\n${leaflet_script}\n${own_script}")
string(SHA256 script_hash "${script}")

file(WRITE ${BUNDLE}/page_text.cpp "#include \"app/web/page_text.hpp\"
namespace flotilla::web {
const std::string_view kMarkup = R\"embedded(${markup})embedded\";
const std::string_view kStyle = R\"embedded(${leaflet_style}${own_style})embedded\";
const std::string_view kScript = R\"embedded(${script})embedded\";
const std::string_view kScriptSha256Hex = \"${script_hash}\";
}
")
