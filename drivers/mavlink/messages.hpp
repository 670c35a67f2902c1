#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>

/// The MAVLink messages that Flotilla uses, with the fields' names and units as MAVLink's own XML
/// has them. Extension fields are left out unless they are needed.
namespace flotilla::mavlink {

struct Shape {
  std::uint32_t id;
  std::uint8_t crc_extra;
  std::uint8_t base_bytes;  ///< Without extensions.
};

/// Lists a message's fields in their order on the wire.
#define FLOTILLA_WIRE_ORDER(...)                                \
  static constexpr std::string_view kFieldNames = #__VA_ARGS__; \
  auto fields() { return std::tie(__VA_ARGS__); }

/// Ends at the first zero byte, or fills the field.
template <std::size_t kSize>
struct Text {
  std::array<char, kSize> bytes{};

  static Text of(std::string_view text) {
    Text field;
    text.copy(field.bytes.data(), kSize);
    return field;
  }
  [[nodiscard]] std::string str() const { return {bytes.begin(), std::ranges::find(bytes, '\0')}; }
};

inline constexpr std::uint8_t kAutopilotComponent = 1;
inline constexpr std::uint8_t kOnboardComputerComponent = 191;
inline constexpr std::uint16_t kUnknown = UINT16_MAX;
inline constexpr double kUnitsPerDegree = 1e7;

struct Heartbeat {
  static constexpr Shape kShape{0, 50, 9};
  static constexpr std::uint8_t kRover = 10, kBoat = 11, kOnboardController = 18;  // type
  static constexpr std::uint8_t kArduPilot = 3, kNoAutopilot = 8;                  // autopilot
  static constexpr std::uint8_t kArmed = 128;                                      // base_mode
  static constexpr std::uint8_t kActive = 4;                                       // system_status
  static constexpr std::uint32_t kHold = 4, kGuided = 15;  // custom_mode, on ArduPilot Rover

  std::uint32_t custom_mode{};
  std::uint8_t type{}, autopilot{}, base_mode{}, system_status{}, mavlink_version = 3;
  FLOTILLA_WIRE_ORDER(custom_mode, type, autopilot, base_mode, system_status, mavlink_version)
};

struct SysStatus {
  static constexpr Shape kShape{1, 124, 31};
  static constexpr std::uint32_t kFence = 1 << 20;  // Among the sensors. A breach is ill health.
  std::uint32_t onboard_control_sensors_present{}, onboard_control_sensors_enabled{},
      onboard_control_sensors_health{};
  std::uint16_t load{}, voltage_battery{};  ///< Millivolts.
  std::int16_t current_battery{};
  std::uint16_t drop_rate_comm{}, errors_comm{}, errors_count1{}, errors_count2{}, errors_count3{},
      errors_count4{};
  std::int8_t battery_remaining{};  ///< Percent, or -1.
  FLOTILLA_WIRE_ORDER(onboard_control_sensors_present, onboard_control_sensors_enabled,
                      onboard_control_sensors_health, load, voltage_battery, current_battery,
                      drop_rate_comm, errors_comm, errors_count1, errors_count2, errors_count3,
                      errors_count4, battery_remaining)
};

struct SystemTime {
  static constexpr Shape kShape{2, 137, 12};
  std::uint64_t time_unix_usec{};  ///< Zero until the autopilot knows the time.
  std::uint32_t time_boot_ms{};
  FLOTILLA_WIRE_ORDER(time_unix_usec, time_boot_ms)
};

struct ParamRequestRead {
  static constexpr Shape kShape{20, 214, 20};
  std::int16_t param_index = -1;  ///< By name.
  std::uint8_t target_system{}, target_component{};
  Text<16> param_id{};
  FLOTILLA_WIRE_ORDER(param_index, target_system, target_component, param_id)
};

struct ParamValue {
  static constexpr Shape kShape{22, 220, 25};
  float param_value{};  ///< ArduPilot casts whole numbers to float.
  std::uint16_t param_count{}, param_index{};
  Text<16> param_id{};
  std::uint8_t param_type{};
  FLOTILLA_WIRE_ORDER(param_value, param_count, param_index, param_id, param_type)
};

struct ParamSet {
  static constexpr Shape kShape{23, 168, 23};
  float param_value{};
  std::uint8_t target_system{}, target_component{};
  Text<16> param_id{};
  std::uint8_t param_type{};  ///< ArduPilot ignores it.
  FLOTILLA_WIRE_ORDER(param_value, target_system, target_component, param_id, param_type)
};

struct GpsRawInt {
  static constexpr Shape kShape{24, 24, 30};
  static constexpr std::uint8_t kFix3d = 3;
  std::uint64_t time_usec{};
  std::int32_t lat{}, lon{}, alt{};
  std::uint16_t eph{}, epv{}, vel{}, cog{};  ///< `eph` is HDOP times 100.
  std::uint8_t fix_type{}, satellites_visible{};
  FLOTILLA_WIRE_ORDER(time_usec, lat, lon, alt, eph, epv, vel, cog, fix_type, satellites_visible)
};

struct GlobalPositionInt {
  static constexpr Shape kShape{33, 104, 28};
  std::uint32_t time_boot_ms{};
  std::int32_t lat{}, lon{}, alt{}, relative_alt{};
  std::int16_t vx{}, vy{}, vz{};  ///< Centimetres a second, north, east and down.
  std::uint16_t hdg{};            ///< Centidegrees clockwise from north.
  FLOTILLA_WIRE_ORDER(time_boot_ms, lat, lon, alt, relative_alt, vx, vy, vz, hdg)
};

inline constexpr std::uint8_t kFrameAboveHome = 3;

struct CommandInt {
  static constexpr Shape kShape{75, 158, 35};
  static constexpr std::uint16_t kReposition = 192;
  float param1{}, param2{}, param3{}, param4{};
  std::int32_t x{}, y{};  ///< Latitude and longitude.
  float z{};
  std::uint16_t command{};
  std::uint8_t target_system{}, target_component{}, frame{}, current{}, autocontinue{};
  FLOTILLA_WIRE_ORDER(param1, param2, param3, param4, x, y, z, command, target_system,
                      target_component, frame, current, autocontinue)
};

struct CommandLong {
  static constexpr Shape kShape{76, 152, 33};
  static constexpr std::uint16_t kChangeSpeed = 178, kSetMessageInterval = 511;
  static constexpr float kGroundSpeed = 1;
  float param1{}, param2{}, param3{}, param4{}, param5{}, param6{}, param7{};
  std::uint16_t command{};
  std::uint8_t target_system{}, target_component{}, confirmation{};
  FLOTILLA_WIRE_ORDER(param1, param2, param3, param4, param5, param6, param7, command,
                      target_system, target_component, confirmation)
};

struct CommandAck {
  static constexpr Shape kShape{77, 143, 3};
  static constexpr std::uint8_t kAccepted = 0, kTryLater = 1, kDenied = 2, kUnsupported = 3,
                                kFailed = 4, kInProgress = 5;
  std::uint16_t command{};
  std::uint8_t result{}, progress{};
  std::int32_t result_param2{};
  std::uint8_t target_system{}, target_component{};  ///< Zero in MAVLink 1.
  FLOTILLA_WIRE_ORDER(command, result, progress, result_param2, target_system, target_component)
};

struct SetPositionTargetGlobalInt {
  static constexpr Shape kShape{86, 5, 53};
  // A set bit ignores a field.
  static constexpr std::uint16_t kVelocityAndYawRate = 0x05E7, kVelocityAndYaw = 0x09E7;
  std::uint32_t time_boot_ms{};
  std::int32_t lat_int{}, lon_int{};
  float alt{}, vx{}, vy{}, vz{}, afx{}, afy{}, afz{}, yaw{}, yaw_rate{};
  std::uint16_t type_mask{};
  std::uint8_t target_system{}, target_component{}, coordinate_frame{};
  FLOTILLA_WIRE_ORDER(time_boot_ms, lat_int, lon_int, alt, vx, vy, vz, afx, afy, afz, yaw, yaw_rate,
                      type_mask, target_system, target_component, coordinate_frame)
};

struct DistanceSensor {
  static constexpr Shape kShape{132, 85, 14};
  static constexpr std::uint8_t kFacingDown = 25;  // orientation
  std::uint32_t time_boot_ms{};
  std::uint16_t min_distance{}, max_distance{}, current_distance{};  ///< Centimetres.
  std::uint8_t type{}, id{}, orientation{}, covariance{};
  FLOTILLA_WIRE_ORDER(time_boot_ms, min_distance, max_distance, current_distance, type, id,
                      orientation, covariance)
};

/// The truth, which only a simulated autopilot can tell.
struct SimState {
  static constexpr Shape kShape{164, 154, 44};
  float roll{}, pitch{}, yaw{}, xacc{}, yacc{}, zacc{}, xgyro{}, ygyro{}, zgyro{};
  std::int32_t lat{}, lng{};
  FLOTILLA_WIRE_ORDER(roll, pitch, yaw, xacc, yacc, zacc, xgyro, ygyro, zgyro, lat, lng)
};

struct Rangefinder {
  static constexpr Shape kShape{173, 83, 8};
  float distance{}, voltage{};
  FLOTILLA_WIRE_ORDER(distance, voltage)
};

struct EkfStatusReport {
  static constexpr Shape kShape{193, 71, 22};
  static constexpr std::uint16_t kHasPosition = 16, kFrozen = 128, kExpectsPosition = 512;
  static constexpr std::uint16_t kHasRelative = 8, kExpectsRelative = 256;
  float velocity_variance{}, pos_horiz_variance{}, pos_vert_variance{}, compass_variance{},
      terrain_alt_variance{};
  std::uint16_t flags{};
  FLOTILLA_WIRE_ORDER(velocity_variance, pos_horiz_variance, pos_vert_variance, compass_variance,
                      terrain_alt_variance, flags)
};

struct NamedValueFloat {
  static constexpr Shape kShape{251, 170, 18};
  std::uint32_t time_boot_ms{};
  float value{};
  Text<10> name{};
  FLOTILLA_WIRE_ORDER(time_boot_ms, value, name)
};

struct StatusText {
  static constexpr Shape kShape{253, 83, 51};
  static constexpr std::uint8_t kWarning = 4;  // Lower is graver.
  std::uint8_t severity{};
  Text<50> text{};
  FLOTILLA_WIRE_ORDER(severity, text)
};

struct WaterDepth {
  static constexpr Shape kShape{11038, 47, 38};
  std::uint32_t time_boot_ms{};
  std::int32_t lat{}, lng{};
  float alt{}, roll{}, pitch{}, yaw{}, distance{}, temperature{};
  std::uint8_t id{}, healthy{};
  FLOTILLA_WIRE_ORDER(time_boot_ms, lat, lng, alt, roll, pitch, yaw, distance, temperature, id,
                      healthy)
};

#undef FLOTILLA_WIRE_ORDER

using Message = std::variant<Heartbeat, SysStatus, SystemTime, ParamRequestRead, ParamValue,
                             ParamSet, GpsRawInt, GlobalPositionInt, CommandInt, CommandLong,
                             CommandAck, SetPositionTargetGlobalInt, DistanceSensor, SimState,
                             Rangefinder, EkfStatusReport, NamedValueFloat, StatusText, WaterDepth>;

}  // namespace flotilla::mavlink
