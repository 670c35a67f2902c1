// `serve --http`: carries the Api over HTTP.
#include <fcntl.h>
#include <microhttpd.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <string_view>
#include <system_error>
#include <thread>
#include <tuple>
#include <utility>

#include "app/web/live/access.hpp"
#include "app/web/live/api.hpp"
#include "core/options.hpp"

namespace flotilla::web {
namespace {

/// Further ones wait in the system's queue, which is bounded, and take none of the descriptors that
/// the coordinator needs.
constexpr unsigned kMaxConnections = 64;
/// A thread is busy only while it works out an answer, never while a browser is slow.
constexpr unsigned kThreads = 8;
constexpr std::size_t kMaxHeaderBytes = 64 << 10;
constexpr std::size_t kMaxBodyBytes = 4096;
constexpr unsigned kIdleTimeoutS = 3;

constexpr std::pair<const char*, const char*> kHeadersOfEveryAnswer[] = {
    {"Cache-Control", "no-store"},
    {"Connection", "close"},  // So that an idle browser holds no connection.
    {"Content-Security-Policy", "frame-ancestors 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"}};

struct Request {
  MHD_Connection* connection;
  std::string_view method;
  std::string_view path;

  /// Empty if it is absent.
  [[nodiscard]] std::string header(const char* name) const { return find(MHD_HEADER_KIND, name); }
  [[nodiscard]] std::string query(const char* name) const {
    return find(MHD_GET_ARGUMENT_KIND, name);
  }

 private:
  [[nodiscard]] std::string find(MHD_ValueKind kind, const char* name) const {
    const char* value = MHD_lookup_connection_value(connection, kind, name);
    return value != nullptr ? value : "";
  }
};

/// Browsers share one body, so a response holds a reference to it and no copy.
MHD_Response* response_with(const SharedText& text) {
  auto body = std::make_unique<SharedText>(text);
  MHD_Response* response = MHD_create_response_from_buffer_with_free_callback_cls(
      text->size(), const_cast<char*>(text->data()),
      [](void* held) { delete static_cast<SharedText*>(held); }, body.get());
  if (response != nullptr) std::ignore = body.release();
  return response;
}

MHD_Response* download_of(const std::filesystem::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
  if (descriptor < 0) return nullptr;
  struct stat facts{};
  MHD_Response* response = fstat(descriptor, &facts) == 0
                               ? MHD_create_response_from_fd64(facts.st_size, descriptor)
                               : nullptr;
  if (response == nullptr)
    close(descriptor);
  else
    MHD_add_response_header(response, "Content-Disposition", "attachment");
  return response;
}

MHD_Result send(const Answer& answer, MHD_Connection* connection) {
  MHD_Response* response = answer.body ? response_with(answer.body) : download_of(answer.file);
  if (response == nullptr) return MHD_NO;
  for (const auto& [name, value] : kHeadersOfEveryAnswer)
    MHD_add_response_header(response, name, value);
  MHD_add_response_header(response, "Content-Type", answer.content_type);
  if (answer.http_status == MHD_HTTP_UNAUTHORIZED)
    MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
  const MHD_Result queued = MHD_queue_response(connection, answer.http_status, response);
  MHD_destroy_response(response);
  return queued;
}

/// Judged from the headers, so that no unwanted body is read.
std::optional<Denial> check_body(const Request& request) {
  if (request.method == "GET" || request.method == "HEAD") return {};
  if (request.method != "POST" || !Api::takes_post(request.path))
    return Denial{405, "commands go to /api/command by POST, and the rest is read by GET"};
  if (!request.header("Content-Type").starts_with("application/json"))
    return Denial{415, "send the command with 'Content-Type: application/json'"};
  const Result<double> length = parse_number(request.header("Content-Length"));
  if (!length || !request.header("Transfer-Encoding").empty() ||
      !request.header("Content-Encoding").empty()) {
    return Denial{411, "send the command uncompressed, with its Content-Length"};
  }
  if (*length > kMaxBodyBytes)
    return Denial{413, fmt::format("a command is at most {} bytes", kMaxBodyBytes)};
  return {};
}

/// A socket that listens on the first of the host's addresses that can be bound.
Result<int> listen_on(const HttpAddress& address) {
  const auto cannot_listen = [&](const std::string& cause) {
    return invalid("cannot listen on port {} of {}: {}", address.port, address.host, cause);
  };
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &wanted, &found) != 0)
    return cannot_listen("unknown host");
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  int error = 0;
  for (const addrinfo* one = found; one != nullptr; one = one->ai_next) {
    const int listener = socket(one->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const int yes = 1;
    if (listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
        bind(listener, one->ai_addr, one->ai_addrlen) == 0 && listen(listener, SOMAXCONN) == 0) {
      return listener;
    }
    error = errno;
    if (listener >= 0) close(listener);
  }
  return cannot_listen(std::generic_category().message(error));
}

int port_of(int listener) {
  sockaddr_in6 bound{};  // The port is at the same place for IPv4.
  socklen_t size = sizeof bound;
  getsockname(listener, reinterpret_cast<sockaddr*>(&bound), &size);
  return ntohs(bound.sin6_port);
}

class HttpServer final : public ServeExtension {
 public:
  /// Takes over `listener`, which is bound to `host`.
  HttpServer(int listener, std::string host, std::string token, std::filesystem::path basemap)
      : listener_(listener),
        host_(std::move(host)),
        token_(std::move(token)),
        basemap_(std::move(basemap)) {}

  ~HttpServer() override {
    if (daemon_ != nullptr) {
      MHD_quiesce_daemon(daemon_);
      finish_answers();
      MHD_stop_daemon(daemon_);
    }
    close(listener_);
  }

  Result<> start(const LiveMission& mission) override {
    api_ = FLOTILLA_TRY(Api::open(mission, basemap_));
    const MHD_OptionItem options[] = {{MHD_OPTION_LISTEN_SOCKET, listener_},
                                      {MHD_OPTION_THREAD_POOL_SIZE, kThreads},
                                      {MHD_OPTION_CONNECTION_LIMIT, kMaxConnections},
                                      {MHD_OPTION_CONNECTION_MEMORY_LIMIT, kMaxHeaderBytes},
                                      {MHD_OPTION_CONNECTION_TIMEOUT, kIdleTimeoutS},
                                      {MHD_OPTION_END}};
    daemon_ =
        MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, nullptr, nullptr,
                         &on_request, this, MHD_OPTION_ARRAY, options, MHD_OPTION_NOTIFY_COMPLETED,
                         &on_request_ended, nullptr, MHD_OPTION_END);
    if (daemon_ == nullptr) return failed("the web server could not start");
    const bool is_ipv6 = host_.find(':') != std::string::npos;
    url_ = fmt::format("http://{}:{}/", is_ipv6 ? "[" + host_ + "]" : host_, port_of(listener_));
    fmt::print("The live map is at {}{}\n", url_, token_.empty() ? "" : " (it asks for the token)");
    std::fflush(stdout);
    return {};
  }

  void stop() override { api_->stop(); }

  void conclude(const std::string& summary, const Interrupted& interrupted) override {
    if (api_->ending().publish(summary))
      fmt::print("The page at {} offers the results until you close it there, or Ctrl-C.\n", url_);
    std::fflush(stdout);
    api_->ending().wait(interrupted);
  }

 private:
  /// The library calls this once with the headers. Unless that is answered, it calls again with
  /// each part of the body, and once more at its end. `state` holds the body so far.
  static MHD_Result on_request(void* server, MHD_Connection* connection, const char* path,
                               const char* method, const char* /*version*/, const char* part,
                               std::size_t* part_size, void** state) try {
    HttpServer& self = *static_cast<HttpServer*>(server);
    auto* body = static_cast<std::string*>(*state);
    if (body == nullptr) {
      if (const auto answer = self.answer_from_headers({connection, method, path}))
        return send(*answer, connection);
      *state = new std::string;
      return MHD_YES;
    }
    if (*part_size == 0) return send(self.api_->post(path, *body), connection);
    body->append(part, std::exchange(*part_size, 0));
    return body->size() <= kMaxBodyBytes ? MHD_YES : MHD_NO;
  } catch (const std::exception& error) {  // None may pass through the C library.
    return send(refusal(MHD_HTTP_INTERNAL_SERVER_ERROR, error.what()), connection);
  }

  static void on_request_ended(void* /*unused*/, MHD_Connection* /*connection*/, void** state,
                               MHD_RequestTerminationCode /*cause*/) {
    delete static_cast<std::string*>(std::exchange(*state, nullptr));
  }

  /// None for an allowed command, whose body is still to come.
  std::optional<Answer> answer_from_headers(const Request& request) {
    const Caller caller{request.header("Host"), request.header("Origin"),
                        request.header("Sec-Fetch-Site"), request.header("Authorization")};
    std::optional<Denial> denial = check_access(caller, token_, request.path != "/");
    if (!denial) denial = check_body(request);
    if (denial) return refusal(denial->http_status, denial->reason);
    if (request.method == "POST") return {};
    return api_->get(std::string(request.path),
                     [&](const char* name) { return request.query(name); });
  }

  /// Stopping cuts connections, which would lose the answer to the command that ended the mission.
  void finish_answers() {
    using namespace std::chrono;
    const auto deadline = steady_clock::now() + seconds(kIdleTimeoutS);
    while (MHD_get_daemon_info(daemon_, MHD_DAEMON_INFO_CURRENT_CONNECTIONS)->num_connections > 0 &&
           steady_clock::now() < deadline) {
      std::this_thread::sleep_for(milliseconds(10));
    }
  }

  int listener_;
  std::string host_;
  std::string token_;
  std::filesystem::path basemap_;
  std::string url_;
  std::unique_ptr<Api> api_;
  MHD_Daemon* daemon_ = nullptr;
};

Result<std::unique_ptr<ServeExtension>> open_http(const Arguments& arguments) {
  const std::string basemap = arguments.text("--basemap");
  if (!basemap.empty() && !arguments.has("--http")) return invalid("--basemap goes with --http");
  if (!arguments.has("--http")) return nullptr;
  if (!basemap.empty()) FLOTILLA_TRY(in_context("--basemap", check_basemap(basemap)));
  const char* variable = std::getenv(kTokenVariable);
  const std::string token = variable != nullptr ? variable : "";
  const HttpAddress address =
      FLOTILLA_TRY(in_context("--http", parse_http_address(arguments.text("--http"), token)));
  const int listener = FLOTILLA_TRY(in_context("--http", listen_on(address)));
  return std::make_unique<HttpServer>(listener, address.host, token, basemap);
}

const ServeExtensionRegistry::Add kHttp({.name = "http", .open = open_http});

}  // namespace
}  // namespace flotilla::web
