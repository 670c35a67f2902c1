#include "app/web/report/findings.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "app/outputs/without_folders.hpp"

namespace flotilla::web {
namespace {

using Json = nlohmann::json;

Json block_json(const Summary::Block& block) {
  constexpr std::array kKinds{"line", "detail", "warning", "heading", "table", "code", "plot"};
  Json json = {{"kind", kKinds.at(static_cast<std::size_t>(block.kind))}};
  if (block.kind == Summary::Kind::kPlot) {
    json.update({{"name", block.name}, {"svg", block.text}});
  } else if (block.kind == Summary::Kind::kTable) {
    for (const Summary::Row& row : block.rows) {
      Json& cells = json["rows"].emplace_back();
      for (const std::string& cell : row) cells.push_back(without_folders(cell));
    }
    for (std::size_t column = 0; column < block.rows[0].size(); ++column)
      json["numeric"].push_back(block.is_numeric(column));
  } else {
    json["text"] = without_folders(block.text);
  }
  return json;
}

Json summary_json(const Summary& summary) {
  Json blocks = Json::array();
  for (const Summary::Block& block : summary.blocks()) blocks.push_back(block_json(block));
  return blocks;
}

std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string findings_json(const Findings& findings) {
  Json json = {{"summary", summary_json(findings.summary)},
               {"scores", Json::array()},
               {"scores_from_s", findings.scores_from_s},
               {"outages", Json::array()}};
  for (const std::vector<Fact>& scores : findings.scores) {
    Json& pairs = json["scores"].emplace_back(Json::array());
    for (const auto& [label, value] : scores) pairs.push_back(Json::array({label, value}));
  }
  for (const auto& [from_s, until_s, cause] : findings.outages)
    json["outages"].push_back({{"from_s", from_s}, {"until_s", until_s}, {"cause", cause}});
  if (findings.failed_at_s) json["failed_at_s"] = *findings.failed_at_s;
  return text_of(json);
}

std::string document_json(const std::string& title, const Summary& summary) {
  return text_of({{"title", title}, {"summary", summary_json(summary)}});
}

}  // namespace flotilla::web
