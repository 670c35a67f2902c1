#include "sim/faults/faulty_disk.hpp"

namespace flotilla {
namespace {

constexpr const char* kDiskFull = "no space left on the simulated disk";
constexpr const char* kUnreadable = "the simulated disk cannot be read";

class FaultyStore final : public Store {
 public:
  FaultyStore(std::shared_ptr<Store> store, std::shared_ptr<FaultInjector> injector)
      : store_(std::move(store)), injector_(std::move(injector)) {}

  Result<pb::Record> resume() override {
    if (injector_->active(pb::Fault::DISK_FULL)) return failed(kDiskFull);
    if (injector_->active(pb::Fault::DISK_UNREADABLE)) return failed(kUnreadable);
    return store_->resume();
  }
  Result<> commit(const pb::Record& changes) override {
    if (injector_->active(pb::Fault::DISK_FULL)) return failed(kDiskFull);
    return store_->commit(changes);
  }
  Result<pb::Record> read() override { return store_->read(); }
  [[nodiscard]] std::optional<double> tenure_s() const override { return store_->tenure_s(); }

 private:
  std::shared_ptr<Store> store_;
  std::shared_ptr<FaultInjector> injector_;
};

}  // namespace

FaultyFile::FaultyFile(std::shared_ptr<LogFile> file, std::size_t size_bytes,
                       std::shared_ptr<FaultInjector> injector)
    : file_(std::move(file)),
      injector_(std::move(injector)),
      size_bytes_(size_bytes),
      synced_bytes_(size_bytes_),
      rng_(size_bytes) {}

Result<std::string> FaultyFile::read() {
  if (injector_->active(pb::Fault::DISK_UNREADABLE)) return failed(kUnreadable);
  std::string bytes = FLOTILLA_TRY(file_->read());
  if (bytes.empty() || !injector_->active(pb::Fault::DISK_CORRUPT)) return bytes;
  // Half the flips land near the end, where they look like a write that was torn.
  constexpr std::size_t kEndBytes = 40;
  const std::size_t span = rng_.chance(0.5) ? std::min(kEndBytes, bytes.size()) : bytes.size();
  char& struck = bytes[bytes.size() - 1 - rng_.below(span)];
  struck = static_cast<char>(struck ^ (1 << rng_.below(8)));
  return bytes;
}

Result<std::string> FaultyFile::durable_contents() const {
  return FLOTILLA_TRY(file_->read()).substr(0, synced_bytes_);
}

Result<> FaultyFile::write_at(std::size_t offset, std::string_view bytes) {
  const bool full = injector_->active(pb::Fault::DISK_FULL).has_value();
  if (full) bytes = bytes.substr(0, 5);  // A full disk tears the write.
  FLOTILLA_TRY(file_->write_at(offset, bytes));
  size_bytes_ = offset + bytes.size();
  synced_bytes_ = std::min(synced_bytes_, offset);
  if (full) return failed(kDiskFull);
  return {};
}

Result<> FaultyFile::sync() {
  // Nothing is synced in the last moments before a power cut, so that it has writes to lose.
  constexpr double kFailingS = 30;
  const double time_s = injector_->world.time_s();
  if (injector_->count_begun(pb::Fault::POWER_CUT, time_s + kFailingS) >
          injector_->count_begun(pb::Fault::POWER_CUT, time_s) &&
      synced_bytes_ < size_bytes_) {
    return failed("the simulated power is failing");
  }
  FLOTILLA_TRY(file_->sync());
  synced_bytes_ = size_bytes_;
  return {};
}

void FaultyFile::apply_crash(pb::Fault::Kind crash) {
  if (crash == pb::Fault::DISK_WIPE) {
    size_bytes_ = 0;
  } else if (crash == pb::Fault::POWER_CUT) {
    size_bytes_ = synced_bytes_ + (size_bytes_ - synced_bytes_) / 3;
  }
  if (file_->write_at(size_bytes_, "")) synced_bytes_ = std::min(synced_bytes_, size_bytes_);
}

std::shared_ptr<Store> with_faults(std::shared_ptr<Store> store,
                                   std::shared_ptr<FaultInjector> injector) {
  return std::make_shared<FaultyStore>(std::move(store), std::move(injector));
}

}  // namespace flotilla
