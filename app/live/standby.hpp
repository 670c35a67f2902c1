#pragma once

// A mission on PostgreSQL, with a copy in the coordinator's own folder for the page and the
// outputs.

#include <filesystem>
#include <memory>

#include "app/shell/live_process.hpp"
#include "drivers/postgres/postgres_store.hpp"
#include "drivers/storage/mission_database.hpp"

namespace flotilla {

/// Returns true once this process leads, and false if the mission finished or it was interrupted.
bool await_lead(PostgresStore& store, LiveProcess& process);

/// Fails if the folder has a mission.db that holds anything which the store lacks.
Result<> check_may_replace(const std::filesystem::path& folder, PostgresStore& store);
/// Replaces the folder's mission.db with what the store holds, if it may.
Result<> copy_to_folder(PostgresStore& store, const std::filesystem::path& folder);

/// Commits to `primary`, and then to `copy`, whose failures are only logged.
std::shared_ptr<Store> mirrored(std::shared_ptr<Store> primary, std::shared_ptr<Store> copy);

}  // namespace flotilla
