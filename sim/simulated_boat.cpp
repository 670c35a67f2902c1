#include "sim/simulated_boat.hpp"

#include "actors/boat/boat.hpp"
#include "actors/boat/sensing/sensor_driver.hpp"
#include "core/water/launches.hpp"
#include "messages/convert/convert.hpp"
#include "messages/mission/fleet_boats.hpp"
#include "sim/world/simulated_sensor.hpp"

namespace flotilla {
namespace {

Result<SimulatedHull::Setup> hull_setup(const LaunchRequest& order, const World& world) {
  const pb::BoatSettings own = with_fleet_defaults(order.settings, world.scenario->mission.fleet());
  const JournalContents past = FLOTILLA_TRY(parse_journal(FLOTILLA_TRY(order.journal->read())));
  if (past.header && past.header->mission() != world.scenario->id) {
    return invalid("its journal is from mission {}, and this is mission {}", past.header->mission(),
                   world.scenario->id);
  }
  const Point home = past.header ? from_message(past.header->home())
                                 : FLOTILLA_TRY(launch_point(own, order.slot, world));
  SimulatedHull::Setup setup{home, home, own.speed_mps(), own.range_m(), own.range_m()};
  setup.vehicle = own.name();
  setup.ashore = true;
  setup.helm = order.helm;
  for (const pb::Entry& entry : past.entries) {
    if (!entry.has_track()) continue;
    setup.position = from_message(entry.position());
    setup.range_left_m = entry.track().range_left_m();
    setup.ashore = entry.track().ashore();
  }
  return setup;
}

ActorSpec sensor_actor(const SimulatedBoat& boat, std::uint64_t parameters, Rng rng) {
  const SensorDriver::Setup setup{boat.name, "sensor", boat.injector->world.scenario};
  auto sensor = std::make_shared<SimulatedSensor>(parameters, boat.injector, rng);
  return with_faults(SensorDriver::actor(setup, sensor), boat.injector, {.is_sensor = true});
}

}  // namespace

Result<Point> launch_point(const pb::BoatSettings& settings, std::uint32_t slot,
                           const World& world) {
  const Workspace& water = world.scenario->workspace_of(settings.name());
  const pb::FleetSettings& fleet = world.scenario->mission.fleet();
  if (!settings.has_launch() && fleet.launch().empty()) {
    if (const std::optional<Disc> reach = radio_reach(*world.scenario)) {
      constexpr double kWellWithin = 0.9;
      return default_launch_near(water, slot, fleet.boats(), reach->centre,
                                 kWellWithin * reach->radius_m);
    }
    return default_launch(water, slot, fleet.boats(), world.rng("launch", "").uniform());
  }
  const pb::Place& place = settings.has_launch()
                               ? settings.launch()
                               : fleet.launch(static_cast<int>(slot % fleet.launch_size()));
  // A jetty is inside the shore margin, where ordinary GPS error could ground the boat.
  const Point given = FLOTILLA_TRY(locate(place, water));
  return water.nearest_navigable(given, water.part_of(given));
}

Result<SimulatedBoat> launch_boat(const LaunchRequest& order, World& world, MessageRouter& router) {
  const std::string& name = order.settings.name();
  const SimulatedHull::Setup hull =
      FLOTILLA_TRY(in_context("boat '" + name + "'", hull_setup(order, world)));
  const auto injector = std::make_shared<FaultInjector>(world, name);
  SimulatedBoat boat{name, injector,
                     std::make_shared<SimulatedHull>(hull, injector, world.rng("gps", name)),
                     std::make_shared<FaultyFile>(
                         order.journal, FLOTILLA_TRY(order.journal->read()).size(), injector)};
  BoatSetup setup{.scenario = world.scenario,
                  .vehicle = boat.hull,
                  .full_range_m = hull.full_range_m,
                  .speed_mps = hull.speed_mps,
                  .leaving = [injector] { return injector->active(pb::Fault::LEAVE).has_value(); },
                  .on_end = order.on_end,
                  .on_resume = order.on_resume,
                  .on_refusal = order.on_refusal,
                  .simulated = true,
                  .on_wait_over = order.on_wait_over};
  if (world.scenario->mission.fleet().transponders())
    setup.transponder = world.transponders.add_transponder(order.transponder_channel);
  if (order.own_sensor) {
    const auto& names = order.settings.sensors();
    const std::uint64_t parameters =
        FLOTILLA_TRY(parameter_mask(world.scenario->mission, {names.begin(), names.end()}));
    // A resumed boat must not repeat its noise.
    ActorSpec sensor =
        sensor_actor(boat, parameters, world.rng("noise", name).fork(boat.journal->synced_bytes()));
    setup.sensors[sensor.address] = parameters;
    router.spawn(std::move(sensor));
  }

  const auto make = [=, &world,
                     draw_id = order.draw_id]() mutable -> Result<std::unique_ptr<Machine>> {
    const pb::JournalHeader fresh =
        new_journal_header(world.scenario->id, boat.name, hull.home, draw_id());
    Journal journal = FLOTILLA_TRY(Journal::open(boat.journal, fresh));
    setup.incarnation = draw_id();
    setup.clock = {injector->monotonic_s(), world.time_s(), world.clock().scale};
    return std::make_unique<Boat>(setup, std::move(journal));
  };
  const auto on_crash = [file = boat.journal](pb::Fault::Kind kind) { file->apply_crash(kind); };
  router.spawn(with_faults({name, make}, injector, {.on_crash = on_crash, .wrap = order.wrap}));
  return boat;
}

}  // namespace flotilla
