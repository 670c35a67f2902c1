// `serve --http`: carries the Api over HTTP.
#include <httplib.h>

#include <semaphore>

#include "app/web/live/access.hpp"
#include "app/web/live/api.hpp"

namespace flotilla::web {
namespace {

constexpr std::size_t kMaxConnections = 64;
constexpr std::size_t kMaxBodyBytes = 4096;
constexpr std::time_t kPatienceS = 3;

/// A thread for each connection. Further ones wait in the system's queue, which is bounded, and
/// take none of the descriptors that the coordinator needs.
class BoundedPool final : public httplib::TaskQueue {
 public:
  void enqueue(std::function<void()> connection) override {
    free_.acquire();
    pool_.enqueue([this, connection = std::move(connection)] {
      connection();
      free_.release();
    });
  }
  void shutdown() override { pool_.shutdown(); }

 private:
  std::counting_semaphore<> free_{kMaxConnections};
  httplib::ThreadPool pool_{kMaxConnections};
};

void send(const Answer& answer, httplib::Response& response) {
  response.status = answer.http_status;
  if (answer.http_status == 401) response.set_header("WWW-Authenticate", "Bearer");
  // Given a plain body, the library would compress it for each browser with Brotli's slowest mode.
  response.set_content_provider(
      answer.body->size(), answer.content_type,
      [body = answer.body](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
        return sink.write(body->data() + offset, length);
      });
}

/// Judged from the headers, as the library's own limit passes chunked and compressed bodies.
std::optional<Denial> check_body(const httplib::Request& request) {
  if (request.method == "GET" || request.method == "HEAD") return {};
  if (request.method != "POST" || request.path != "/api/command")
    return Denial{405, "commands go to /api/command by POST, and the rest is read by GET"};
  if (!request.get_header_value("Content-Type").starts_with("application/json"))
    return Denial{415, "send the command with 'Content-Type: application/json'"};
  if (!request.has_header("Content-Length") || request.has_header("Transfer-Encoding") ||
      request.has_header("Content-Encoding")) {
    return Denial{411, "send the command uncompressed, with its Content-Length"};
  }
  if (request.get_header_value<std::uint64_t>("Content-Length") > kMaxBodyBytes)
    return Denial{413, fmt::format("a command is at most {} bytes", kMaxBodyBytes)};
  return {};
}

class HttpServer final : public ServeExtension, private httplib::Server {
 public:
  explicit HttpServer(std::string token) : token_(std::move(token)) {
    new_task_queue = [] { return new BoundedPool; };
    // The default lets a second server share the port.
    set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    // One request a connection, so the unread body of a refused one is never taken for the next.
    set_keep_alive_max_count(1);
    set_keep_alive_timeout(kPatienceS);
    set_read_timeout(kPatienceS);
    set_write_timeout(kPatienceS);
    set_default_headers({{"Cache-Control", "no-store"},
                         {"Content-Security-Policy", "frame-ancestors 'none'"},
                         {"Cross-Origin-Resource-Policy", "same-origin"},
                         {"X-Content-Type-Options", "nosniff"}});
    set_pre_routing_handler([this](const auto& request, auto& response) {
      return answer_from_headers(request, response);
    });
    Post("/api/command", [this](const httplib::Request& request, httplib::Response& response) {
      send(api_->command(request.body), response);
    });
  }

  ~HttpServer() override {
    if (!listener_.joinable()) return;
    api_->say_farewell();
    while (!is_running() && !listener_ended_) std::this_thread::yield();  // Or `stop` is missed.
    stop();
    listener_.join();
  }

  Result<> take_port(const HttpAddress& address) {
    errno = 0;
    int port = address.port;
    if (port == 0) {
      port = bind_to_any_port(address.host);
    } else if (!bind_to_port(address.host, port)) {
      port = -1;
    }
    if (port < 0) {
      return invalid("cannot listen on port {} of {}: {}", address.port, address.host,
                     errno == 0 ? "unknown host" : std::generic_category().message(errno));
    }
    ::listen(svr_sock_, SOMAXCONN);  // The library lets only five wait.
    const bool is_ipv6 = address.host.find(':') != std::string::npos;
    url_ = fmt::format("http://{}:{}/", is_ipv6 ? "[" + address.host + "]" : address.host, port);
    return {};
  }

  Result<> start(const LiveMission& mission) override {
    api_ = FLOTILLA_TRY(Api::open(mission));
    listener_ = std::thread([this] {
      listen_after_bind();
      listener_ended_ = true;
    });
    fmt::print("The live map is at {}{}\n", url_, token_.empty() ? "" : " (it asks for the token)");
    std::fflush(stdout);
    return {};
  }

 private:
  HandlerResponse answer_from_headers(const httplib::Request& request,
                                      httplib::Response& response) {
    // A server may ignore Range, and the library would not check one against the body's size.
    const_cast<httplib::Request&>(request).ranges.clear();
    const Caller caller{request.get_header_value("Host"), request.get_header_value("Origin"),
                        request.get_header_value("Sec-Fetch-Site"),
                        request.get_header_value("Authorization")};
    std::optional<Denial> denial = check_access(caller, token_, request.path != "/");
    if (!denial) denial = check_body(request);
    if (!denial && request.method == "POST") return HandlerResponse::Unhandled;
    send(denial ? refusal(denial->http_status, denial->reason)
                : api_->get(request.path, request.get_param_value("after")),
         response);
    return HandlerResponse::Handled;
  }

  std::string token_;
  std::string url_;
  std::unique_ptr<Api> api_;
  std::atomic<bool> listener_ended_ = false;
  std::thread listener_;
};

Result<std::unique_ptr<ServeExtension>> open_http(const Arguments& arguments) {
  if (!arguments.has("--http")) return nullptr;
  const char* variable = std::getenv(kTokenVariable);
  const std::string token = variable != nullptr ? variable : "";
  const HttpAddress address =
      FLOTILLA_TRY(in_context("--http", parse_http_address(arguments.text("--http"), token)));
  auto server = std::make_unique<HttpServer>(token);
  FLOTILLA_TRY(in_context("--http", server->take_port(address)));
  return server;
}

const ServeExtensionRegistry::Add kHttp({.name = "http", .open = open_http});

}  // namespace
}  // namespace flotilla::web
