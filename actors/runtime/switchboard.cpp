#include "actors/runtime/switchboard.hpp"

#include <mutex>

#include "messages/wire.hpp"

namespace flotilla {

Switchboard::~Switchboard() {
  for (const auto& link : links_) link->close();
}

void Switchboard::spawn(ActorSpec spec) {
  // Held throughout, so that no answer to the new actor's first letter misses its mailbox.
  const std::unique_lock lock(mutex_);
  std::shared_ptr<Mailbox>& mailbox = mailboxes_[spec.address];
  mailbox = host_.spawn(std::move(spec), [this](Letter letter) { send(std::move(letter)); });
}

void Switchboard::add_mailbox(const std::string& address, std::shared_ptr<Mailbox> mailbox) {
  const std::unique_lock lock(mutex_);
  mailboxes_[address] = std::move(mailbox);
}

void Switchboard::add_listener(std::shared_ptr<Transport> transport, Filter admits) {
  const int link = static_cast<int>(links_.size());
  {
    const std::unique_lock lock(mutex_);
    links_.push_back(std::move(transport));
  }
  links_.back()->listen([this, link, admits](Sender sender, const std::string& bytes) {
    receive({link, std::move(sender)}, bytes, admits);
  });
}

void Switchboard::add_uplink(std::shared_ptr<Transport> transport) {
  uplink_ = static_cast<int>(links_.size());
  add_listener(std::move(transport), [](const pb::Envelope&) { return true; });
}

void Switchboard::send(Letter letter) {
  int link = letter.peer.link;
  if (link == Peer::kUnspecified) {
    if (const auto mailbox = mailbox_of(letter.envelope.to()))
      return mailbox->post(std::move(letter));
    link = uplink_;
  }
  if (link == Peer::kUnspecified) return;
  const std::shared_lock lock(mutex_);
  links_[link]->send(letter.peer.sender.connection, letter.envelope.SerializeAsString());
}

void Switchboard::receive(const Peer& peer, const std::string& bytes, Filter admits) {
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

std::shared_ptr<Mailbox> Switchboard::mailbox_of(const std::string& address) {
  const std::shared_lock lock(mutex_);
  const auto found = mailboxes_.find(address);
  return found == mailboxes_.end() ? nullptr : found->second;
}

}  // namespace flotilla
