#include "actors/runtime/message_router.hpp"

#include <mutex>

#include "messages/wire/wire.hpp"

namespace flotilla {

MessageRouter::~MessageRouter() {
  for (const auto& link : links_) link->close();
}

void MessageRouter::spawn(ActorSpec spec) {
  // Held throughout, so that no answer to the new actor's first message misses its mailbox.
  const std::unique_lock lock(mutex_);
  std::shared_ptr<Mailbox>& mailbox = mailboxes_[spec.address];
  mailbox = host_.spawn(std::move(spec), [this](Message message) { send(std::move(message)); });
}

void MessageRouter::add_mailbox(const std::string& address, std::shared_ptr<Mailbox> mailbox) {
  const std::unique_lock lock(mutex_);
  mailboxes_[address] = std::move(mailbox);
}

void MessageRouter::add_listener(std::shared_ptr<Transport> transport, Filter admits) {
  const int link = static_cast<int>(links_.size());
  {
    const std::unique_lock lock(mutex_);
    links_.push_back(std::move(transport));
  }
  links_.back()->listen([this, link, admits](Sender sender, const std::string& bytes) {
    receive({link, std::move(sender)}, bytes, admits);
  });
}

void MessageRouter::add_uplink(std::shared_ptr<Transport> transport) {
  uplink_ = static_cast<int>(links_.size());
  add_listener(std::move(transport), [](const pb::Envelope&) { return true; });
}

void MessageRouter::send(Message message) {
  int link = message.peer.link;
  if (link == Peer::kUnspecified) {
    if (const auto mailbox = mailbox_of(message.envelope.to()))
      return mailbox->post(std::move(message));
    link = uplink_;
  }
  if (link == Peer::kUnspecified) return;
  const std::shared_lock lock(mutex_);
  links_[link]->send(message.peer.sender.connection, message.envelope.SerializeAsString());
}

void MessageRouter::receive(const Peer& peer, const std::string& bytes, Filter admits) {
  auto decoded = decode(bytes);
  if (!decoded) return;
  if (decoded->version() != kProtocolVersion && !decoded->has_refusal()) {
    const std::string reason =
        fmt::format("it speaks protocol version {}, and {} speaks version {}; use the same release",
                    decoded->version(), decoded->to(), kProtocolVersion);
    return send({refusal(*decoded, reason), peer});
  }
  if (!admits(*decoded)) return;
  if (const auto mailbox = mailbox_of(decoded->to())) mailbox->post({std::move(*decoded), peer});
}

std::shared_ptr<Mailbox> MessageRouter::mailbox_of(const std::string& address) {
  const std::shared_lock lock(mutex_);
  const auto found = mailboxes_.find(address);
  return found == mailboxes_.end() ? nullptr : found->second;
}

}  // namespace flotilla
