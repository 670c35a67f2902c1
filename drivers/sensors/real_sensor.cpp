#include "drivers/sensors/real_sensor.hpp"

#include <algorithm>
#include <numeric>

namespace flotilla {
namespace {

using Settings = pb::SensorSettings;

constexpr double kLeastSettleS = 0.2;  // Long enough to drain what was said before the stop.
constexpr double kUnpluggedS = 2;      // A USB adapter that has only reset is back by then.
constexpr int kSpareReplies = 2;

/// The highest and lowest quarter are left out, so that one garbled digit does not count.
double trimmed_mean(std::vector<double> values) {
  std::ranges::sort(values);
  const auto cut = static_cast<std::ptrdiff_t>((values.size() + 1) / 4);
  const auto kept = static_cast<double>(std::ssize(values) - 2 * cut);
  return std::accumulate(values.begin() + cut, values.end() - cut, 0.0,
                         [&](double mean, double value) { return mean + value / kept; });
}

Result<> complete_values(Settings& settings) {
  if (settings.values().empty())
    return invalid("give its values, such as values = [{{ parameter = \"ph\" }}]");
  for (Settings::Value& value : *settings.mutable_values()) {
    if (value.parameter().empty()) return invalid("each of its values needs a `parameter`");
    if (value.lowest() >= value.highest())
      return invalid("{}: lowest must be below highest", value.parameter());
    if (value.scale() == 0) return invalid("{}: scale cannot be 0", value.parameter());
    if (!value.has_field()) value.set_field(value.parameter());
  }
  return {};
}

Result<std::unique_ptr<Dialect>> dialect_of(const Settings& settings) {
  std::vector<std::string> patterns(settings.reply().begin(), settings.reply().end());
  if (settings.kind() == Settings::NMEA) return nmea_dialect();
  if (settings.kind() == Settings::EXO) return exo_dialect();
  if (settings.kind() == Settings::LINE) return line_dialect(settings.request(), patterns);
  if (patterns.empty() && settings.values_size() == 1)
    patterns = {"{" + settings.values(0).field() + "}"};
  std::string request = settings.has_request() ? settings.request() : "R";
  if (!request.ends_with('\r')) request += '\r';
  return ezo_dialect(request, patterns);
}

Result<std::shared_ptr<Instrument>> open_wired(Settings& settings, const Clock& clock) {
  if (!settings.has_port()) return invalid("give its `port`, such as /dev/ttyUSB0");
  auto dialect = FLOTILLA_TRY(dialect_of(settings));
  for (Settings::Value& value : *settings.mutable_values())
    value.set_field(FLOTILLA_TRY(dialect->find_field(value.field())));
  if (!settings.has_baud()) settings.set_baud(settings.kind() == Settings::NMEA ? 4800 : 9600);
  auto port = FLOTILLA_TRY(open_port(settings.port(), settings.baud(), clock));
  return std::make_shared<LineInstrument>(std::move(port), std::move(dialect), settings.reply_s(),
                                          clock);
}

Result<std::shared_ptr<Instrument>> open_relayed(const Settings& settings,
                                                 const Subscribe& subscribe) {
  constexpr std::size_t kMaxNameBytes = 10;
  if (settings.has_port() || settings.has_baud())
    return invalid("it is read through the autopilot, so it takes no `port` or `baud`");
  for (const Settings::Value& value : settings.values()) {
    if (value.field().size() > kMaxNameBytes && value.field() != "temperature") {
      return invalid("MAVLink names have at most {} letters; give '{}' a `field`", kMaxNameBytes,
                     value.parameter());
    }
  }
  auto instrument = std::make_shared<RelayedInstrument>();
  subscribe([instrument](const Readings& readings) { instrument->relay(readings); });
  return instrument;
}

}  // namespace

RealSensor::RealSensor(Settings settings, std::shared_ptr<Instrument> instrument,
                       const Clock& clock)
    : settings_(std::move(settings)), instrument_(std::move(instrument)), clock_(clock) {}

std::shared_ptr<const WaterTemperature> RealSensor::serve_as_thermometer(
    const std::string& parameter) {
  temperature_parameter_ = parameter;
  measured_temperature_ =
      std::make_shared<WaterTemperature>(settle_s() + kSpareReplies * settings_.reply_s());
  return measured_temperature_;
}

bool RealSensor::needs_temperature() const {
  return settings_.kind() == Settings::EZO && !settings_.has_request() && !measured_temperature_;
}

void RealSensor::compensate_with(std::shared_ptr<const WaterTemperature> temperature) {
  compensation_ = std::move(temperature);
}

double RealSensor::settle_s() const { return std::max(settings_.settle_s(), kLeastSettleS); }

double RealSensor::longest_s() const {
  return std::max(settle_s(), compensation_ ? compensation_->first_reply_s() : 0) +
         (settings_.average() + kSpareReplies) * settings_.reply_s();
}

void RealSensor::start(const ReadRequest& /*request*/) {
  started_s_ = plugged_in_s_ = clock_.monotonic_s();
  settled_ = false;
  tallies_.assign(settings_.values_size(), {});
  complaint_ = "it does not answer; check its power, wiring and baud rate";
  instrument_->wake();
}

std::optional<Result<Readings>> RealSensor::poll() {
  const double now_s = clock_.monotonic_s();
  const double elapsed_s = now_s - started_s_;
  const std::optional<double> celsius = compensation_ ? compensation_->celsius() : std::nullopt;
  if (celsius) instrument_->compensate(*celsius);
  const bool lacks_temperature = compensation_ && !celsius;
  const bool was_settled = std::exchange(settled_, elapsed_s >= settle_s() && !lacks_temperature);
  for (const Result<Readings>& reply : instrument_->replies(settled_)) {
    if (!reply) {
      complaint_ = reply.error().message;
    } else if (was_settled) {
      take(*reply);
    }
  }
  if (!instrument_->is_unplugged()) plugged_in_s_ = now_s;
  if (!has_enough() && elapsed_s < longest_s() && now_s < plugged_in_s_ + kUnpluggedS) return {};
  if (lacks_temperature && !instrument_->is_unplugged()) {
    return failed(
        "there is no water temperature to compensate it with; mend the thermometer, or give "
        "request = \"R\" to do without");
  }
  return outcome();
}

void RealSensor::take(const Readings& raw) {
  for (int i = 0; i < settings_.values_size(); ++i) {
    const Settings::Value& wanted = settings_.values(i);
    Tally& tally = tallies_[i];
    const auto found = raw.find(wanted.field());
    if (found == raw.end() && !raw.empty() && tally.replies == 0)
      tally.rejection = fmt::format("it answers, but gives no field '{}'", wanted.field());
    if (found == raw.end() || tally.replies == settings_.average()) continue;
    ++tally.replies;
    const double value = found->second * wanted.scale() + wanted.offset();
    if (std::isfinite(value) && value >= wanted.lowest() && value <= wanted.highest()) {
      tally.accepted.push_back(value);
      if (wanted.parameter() == temperature_parameter_) measured_temperature_->record(value);
    } else {
      tally.rejection = fmt::format("{} is {:g}, outside {:g} to {:g}; clean or calibrate it",
                                    wanted.parameter(), value, wanted.lowest(), wanted.highest());
    }
  }
}

bool RealSensor::has_enough() const {
  return std::ranges::all_of(
      tallies_, [this](const Tally& tally) { return tally.replies == settings_.average(); });
}

Result<Readings> RealSensor::outcome() const {
  Readings readings;
  for (int i = 0; i < settings_.values_size(); ++i) {
    if (!tallies_[i].accepted.empty())
      readings[settings_.values(i).parameter()] = trimmed_mean(tallies_[i].accepted);
  }
  if (readings.empty()) return failed("{}", why_missing(0));
  return readings;
}

std::string RealSensor::why_missing(int value) const {
  const std::string& rejection = tallies_.at(value).rejection;
  return rejection.empty() ? complaint_ : rejection;
}

Result<std::shared_ptr<RealSensor>> open_sensor(Settings settings, const Clock& clock,
                                                const Subscribe& subscribe) {
  if (!settings.has_kind()) return invalid("give its `kind`: ezo, nmea, exo, mavlink or line");
  const bool has_patterns = settings.kind() == Settings::LINE || settings.kind() == Settings::EZO;
  if (!has_patterns && (settings.has_request() || !settings.reply().empty()))
    return invalid("`request` and `reply` are only for the kinds line and ezo");
  FLOTILLA_TRY(complete_values(settings));
  auto instrument =
      FLOTILLA_TRY(settings.kind() == Settings::MAVLINK ? open_relayed(settings, subscribe)
                                                        : open_wired(settings, clock));
  return std::make_shared<RealSensor>(std::move(settings), std::move(instrument), clock);
}

}  // namespace flotilla
