#include "envs/cuda/cuda_batch.h"

#include <map>
#include <utility>

#include "envs/cuda/device_game.h"

namespace gridcade::cuda {

using Phase = BatchLaunch::Phase;

struct CudaBatch::Watch : FaultWatch {};

// One game's slots.
class CudaBatch::Part {
 public:
  Part(Engine& engine, int first, FaultRecord fault)
      : engine_(engine),
        game_(engine.game(first)),
        memory_(engine.Memory(first)),
        observer_(memory_.observer, engine.settings().obs) {
    launch_.run = {game_.rules_version, static_cast<int>(memory_.slots.size() / memory_.slot_bytes),
                   first, engine.games().size(), fault};
    launch_.rules = static_cast<const EpisodeRules&>(engine.settings());
    launch_.autoreset = engine.settings().autoreset;
    launch_.num_actions = engine.spaces().num_actions();
    for (int action = 0; action < launch_.num_actions; ++action) {
      launch_.own_actions[action] = engine.OwnAction(first, static_cast<Action>(action));
    }
  }

  void Upload() {
    slots_.Upload(memory_.slots);
    rows_.Upload(std::as_bytes(memory_.rows));
    launch_.slots = slots_.get();
    launch_.rows = rows_.get<RowKeys>();
    UploadTasks();
  }

  void Download() const {
    slots_.Download(memory_.slots);
    rows_.Download(std::as_writable_bytes(memory_.rows));
  }

  void Check(const Actions& actions, Stream stream) {
    launch_.actions = actions.data;
    launch_.action_bytes = actions.bytes;
    check_.Launch(launch_, stream);
  }

  void Run(Phase phase, const Outputs& out, Stream stream, std::array<const bool*, 2> chosen = {}) {
    launch_.phase = phase;
    launch_.out = out;
    launch_.chosen = chosen;
    (whole_ ? run_whole_ : run_).Launch(launch_, stream);
  }

  void Observe(uint8_t* out, Stream stream, std::array<const bool*, 2> chosen = {}) const {
    if (!out) return;
    observer_.Write(launch_.run, {slots_.get<char>() + memory_.state_offset, memory_.slot_bytes},
                    {rows_.get(), sizeof(RowKeys)}, out, stream, chosen);
  }

 private:
  // Those that the slots had before are kept, with their levels.
  void UploadTasks() {
    std::map<Options, std::shared_ptr<DeviceTask>> known;
    std::map<const EnvSettings*, int32_t> numbers;
    std::vector<Task> tasks;
    std::vector<int32_t> task_of_slot(launch_.run.count);
    whole_ = !memory_.rows.empty();
    for (int slot = 0; slot < launch_.run.count; ++slot) {
      const EnvSettings& settings =
          engine_.settings_of(static_cast<int>(launch_.run.InBatch(slot)));
      const auto [number, is_new] = numbers.try_emplace(&settings, std::ssize(tasks));
      task_of_slot[slot] = number->second;
      if (!is_new) continue;
      std::shared_ptr<DeviceTask>& task = known_tasks_[settings.options];
      if (!task) task = std::make_shared<DeviceTask>(game_, settings, tables_);
      known[settings.options] = task;
      tasks.push_back(task->task());
      whole_ |= task->needs_generator();
    }
    known_tasks_ = std::move(known);
    std::erase_if(tables_, [](const auto& table) { return table.second.expired(); });
    tasks_.Upload(std::as_bytes(std::span(tasks)));
    task_of_slot_.Upload(std::as_bytes(std::span(task_of_slot)));
    launch_.tasks = tasks_.get<Task>();
    launch_.task_of_slot = task_of_slot_.get<int32_t>();
  }

  Engine& engine_;
  const Description& game_;
  SlotMemory memory_;
  DeviceObserver observer_;
  Kernel check_{game_.name, "check_batch"};
  Kernel run_{game_.name, "run_batch"};
  Kernel run_whole_{game_.name, "run_whole_batch"};
  bool whole_ = false;
  std::map<std::string, std::weak_ptr<DeviceMemory>> tables_;
  std::map<Options, std::shared_ptr<DeviceTask>> known_tasks_;
  DeviceMemory slots_;
  DeviceMemory rows_;
  DeviceMemory tasks_;
  DeviceMemory task_of_slot_;
  BatchLaunch launch_{};
};

CudaBatch::CudaBatch(Engine& engine, int device) : engine_(engine), device_(device) {
  const OnDevice current(device_);
  watch_ = std::make_unique<Watch>();
  for (int first = 0; first < engine.games().size(); ++first) {
    parts_.push_back(std::make_unique<Part>(engine, first, watch_->record()));
  }
}

CudaBatch::~CudaBatch() = default;

void CudaBatch::HandToEngine() {
  if (!on_gpu_) return;
  const OnDevice current(device_);
  Synchronize();
  for (const auto& part : parts_) part->Download();
  on_gpu_ = false;
}

void CudaBatch::TakeFromEngine(void* stream) {
  engine_.RequireStarted();
  if (on_gpu_ && stream != last_stream_) Synchronize();
  last_stream_ = stream;
  if (on_gpu_) return;
  for (const auto& part : parts_) part->Upload();
  on_gpu_ = true;
}

void CudaBatch::Step(const Actions& actions, const Outputs& out, void* stream) {
  const OnDevice current(device_);
  TakeFromEngine(stream);
  for (const auto& part : parts_) part->Check(actions, stream);
  watch_->MarkChecked(stream);
  for (const auto& part : parts_) {
    part->Run(Phase::kStep, out, stream);
    if (engine_.settings().autoreset == Autoreset::kSameStep) {
      part->Observe(out.final_obs, stream, {out.terminated, out.truncated});
      part->Run(Phase::kRestart, out, stream, {out.terminated, out.truncated});
    }
    part->Observe(out.obs, stream);
  }
  const pure::Fault fault = watch_->Await();
  if (!fault) return;
  if (fault.kind() == pure::Fault::kEnded) engine_.RefuseEnded(fault.at());
  engine_.RefuseAction(fault.at(), actions.text(fault.at()));
}

void CudaBatch::Reset(const bool* mask, const Outputs& out, void* stream) {
  const OnDevice current(device_);
  TakeFromEngine(stream);
  for (const auto& part : parts_) {
    part->Run(Phase::kRestart, out, stream, {mask});
    part->Observe(out.obs, stream);
  }
}

void CudaBatch::Report(const Outputs& out, void* stream) {
  const OnDevice current(device_);
  TakeFromEngine(stream);
  for (const auto& part : parts_) {
    if (out.info.score) part->Run(Phase::kReport, out, stream);
    part->Observe(out.obs, stream);
  }
}

}  // namespace gridcade::cuda
