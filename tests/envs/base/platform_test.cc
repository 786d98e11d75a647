#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <system_error>

#include "envs/base/platform_system.h"

namespace gridcade {
namespace {

std::optional<int> QuotaWith(const std::map<std::string, std::string>& files) {
  const auto root = std::filesystem::path(::testing::TempDir()) / "gridcade_platform_test";
  std::filesystem::remove_all(root);
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  const std::optional<int> quota = CpuQuota(root.string());
  std::filesystem::remove_all(root);
  return quota;
}

TEST(CpuQuota, IsRoundedUpToWholeCpus) {
  for (const auto& [limit, cpus] : {std::pair{"50000", 1}, {"200000", 2}, {"250000", 3}}) {
    EXPECT_EQ(QuotaWith({{"proc/self/cgroup", "0::/\n"},
                         {"sys/fs/cgroup/cpu.max", limit + std::string(" 100000\n")}}),
              cpus);
  }
}

TEST(CpuQuota, IsTheTightestOfTheGroupAndThoseAboveIt) {
  EXPECT_EQ(QuotaWith({{"proc/self/cgroup", "0::/pods/a:b/job\n"},
                       {"sys/fs/cgroup/pods/cpu.max", "800000 100000\n"},
                       {"sys/fs/cgroup/pods/a:b/cpu.max", "300000 100000\n"},
                       {"sys/fs/cgroup/pods/a:b/job/cpu.max", "max 100000\n"}}),
            3);
}

TEST(CpuQuota, IsFoundInAContainerWithControlGroupsOfVersion1) {
  EXPECT_EQ(QuotaWith({{"proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n"},
                       {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "400000\n"},
                       {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}}),
            4);
}

TEST(CpuQuota, IsAbsentWithoutALimit) {
  EXPECT_FALSE(QuotaWith({}));
  EXPECT_FALSE(QuotaWith({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/cpu.max", "max 100000"}}));
  EXPECT_FALSE(QuotaWith({{"proc/self/cgroup", "4:cpu:/"},
                          {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                          {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}));
}

TEST(FolderLock, IsHeldByOneAtATimeUnderAnyName) {
  const std::string name = ::testing::TempDir() + "gridcade_lock_\xc3\xa9";
  const std::filesystem::path folder = FilePath(name);
  std::filesystem::create_directories(folder);
  std::shared_ptr<void> lock = TryLockFolder(name);
  EXPECT_TRUE(lock);
  EXPECT_FALSE(TryLockFolder(name + "/."));
  lock.reset();
  EXPECT_TRUE(TryLockFolder(name));
  EXPECT_EQ(std::filesystem::remove_all(folder), 2);
  EXPECT_THROW(TryLockFolder(name), std::system_error);
}

}  // namespace
}  // namespace gridcade
