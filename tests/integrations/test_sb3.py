import numpy as np
import pytest
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.logger import configure
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecVideoRecorder

import gridcade
from gridcade.sb3 import SmallCNN, make_vec_env

SMALL_CNN = {"features_extractor_class": SmallCNN}


@pytest.fixture(autouse=True)
def one_thread():
    """On a busy machine, PyTorch's threads spend their time waiting for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def dummy_vec_env(game, num_envs, **options):
    return DummyVecEnv([lambda: Monitor(gridcade.make(game, **options))] * num_envs)


def play_side_by_side(native, dummy, steps):
    """Returns the TimeLimit.truncated of each episode that ended."""
    np.testing.assert_array_equal(native.reset(), dummy.reset(), strict=True)
    endings = []
    for actions in np.random.default_rng(0).integers(dummy.action_space.n, size=(steps, 4)):
        *arrays, infos = native.step(actions)
        *expected_arrays, expected_infos = dummy.step(actions)
        for array, expected in zip(arrays, expected_arrays, strict=True):
            np.testing.assert_array_equal(array, expected, strict=True)
        for info in infos + expected_infos:
            if "episode" in info:
                assert info["episode"].pop("t") >= 0
                info["terminal_observation"] = info["terminal_observation"].tobytes()
        assert infos == expected_infos
        assert native.reset_infos == dummy.reset_infos
        endings += [info["TimeLimit.truncated"] for info in infos if "episode" in info]
    return endings


@pytest.mark.parametrize("game", gridcade.games())
@pytest.mark.parametrize(
    ("options", "truncates"),
    [({"lives": 1, "sticky_actions": 0.25}, False), ({"max_episode_steps": 7, "view": 9}, True)],
)
def test_it_equals_a_dummy_vec_env(game, options, truncates):
    native, dummy = make_vec_env(game, 4, **options), dummy_vec_env(game, 4, **options)
    assert native.observation_space == dummy.observation_space
    assert native.action_space == dummy.action_space
    assert native.seed(5) == dummy.seed(5)
    assert truncates in play_side_by_side(native, dummy, 50 if truncates else 600)
    play_side_by_side(native, dummy, 20)  # The seed is used once.


def test_reset_options_pick_levels_once():
    options = {"levels": range(50), "max_episode_steps": 9}
    native, dummy = make_vec_env("pacman", 4, **options), dummy_vec_env("pacman", 4, **options)
    for envs in (native, dummy):
        envs.seed(0)
        envs.set_options([{"level_id": 7}, {}, {"level_id": 0}, {}])
    play_side_by_side(native, dummy, 5)
    assert [native.reset_infos[slot]["level_id"] for slot in (0, 2)] == [7, 0]
    play_side_by_side(native, dummy, 30)


def test_a_kept_observation_does_not_change():
    envs = make_vec_env("pacman", 2)
    envs.reset()
    kept = envs.step(np.array([1, 3]))[0]
    copy = kept.copy()
    for _ in range(20):
        latest = envs.step(np.array([3, 4]))[0]
    np.testing.assert_array_equal(kept, copy)
    assert (latest != kept).any()


@pytest.mark.parametrize("option", [{"obs": "packed"}, {"autoreset_mode": "NextStep"}])
def test_options_that_would_corrupt_training_are_refused(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        make_vec_env("pacman", 2, **option)


def test_slots_answer_for_attributes_and_methods():
    envs = make_vec_env("pacman", 3)
    envs.reset()
    assert envs.get_attr("action_space", [0, 2]) == [envs.action_space] * 2
    assert not envs.has_attr("action_masks")
    assert envs.env_method("get_state", indices=1) == envs.batch.get_state(1)
    envs.set_attr("note", 1)
    assert envs.get_attr("note") == [1, 1, 1]
    with pytest.raises(ValueError, match="share"):
        envs.set_attr("note", 2, indices=0)
    with pytest.raises(AttributeError, match="get_state"):
        envs.env_method("step", 0)


def test_the_expert_plays_through_wrappers():
    envs = VecFrameStack(make_vec_env("pacman", 2), 2, channels_order="first")
    envs.seed(0)
    envs.reset()
    expert = gridcade.Agent("expert", envs)
    scores = sum(envs.step(expert.act())[1] for _ in range(300))
    assert scores.min() > 2 * gridcade.evaluate("pacman", max_episode_steps=300).mean


@pytest.mark.parametrize("game", gridcade.games())
@pytest.mark.parametrize("view", [None, 3])
def test_the_extractor_fits_every_field(game, view):
    envs = make_vec_env(game, 2, view=view)
    features = SmallCNN(envs.observation_space, 24)(torch.from_numpy(envs.reset()).float())
    assert features.shape == (2, 24)


@pytest.mark.parametrize(
    ("algorithm", "settings"), [(PPO, {"n_steps": 32}), (DQN, {"buffer_size": 1000})]
)
def test_training_changes_the_weights_and_logs_returns(algorithm, settings, tmp_path):
    envs = make_vec_env("pacman", 4, view=7, max_episode_steps=25)
    model = algorithm("CnnPolicy", envs, policy_kwargs=SMALL_CNN, seed=0, **settings)
    model.set_logger(configure(str(tmp_path), ["csv"]))
    before = next(model.policy.parameters()).clone()
    model.learn(512)
    model.logger.close()
    assert not torch.equal(before, next(model.policy.parameters()))
    log = np.genfromtxt(tmp_path / "progress.csv", delimiter=",", names=True, deletechars="")
    assert log["rollout/ep_rew_mean"][-1] > 0
    assert 0 < log["rollout/ep_len_mean"][-1] <= 25


@pytest.mark.filterwarnings("error")
def test_evaluate_policy_gives_the_returns_of_a_dummy_vec_env():
    options = {"view": 7, "max_episode_steps": 60}
    native, dummy = make_vec_env("pacman", 4, **options), dummy_vec_env("pacman", 4, **options)
    model = PPO("MlpPolicy", native, seed=0, device="cpu")
    results = []
    for envs in (native, dummy):
        envs.seed(3)
        results.append(evaluate_policy(model, envs, 8, return_episode_rewards=True))
    assert results[0] == results[1]
    assert len(results[0][0]) == 8


def test_a_video_is_recorded_at_the_games_pace(tmp_path):
    from moviepy import VideoFileClip

    envs = make_vec_env("pacman", 2, render_mode="rgb_array")
    recorder = VecVideoRecorder(envs, str(tmp_path), lambda step: step == 0, video_length=8)
    recorder.reset()
    for _ in range(9):
        recorder.step(np.array([3, 4]))
    height, width, _ = envs.render().shape
    recorder.close()
    with VideoFileClip(recorder.video_path) as clip:
        assert list(clip.size) == [width, height]
        assert clip.fps == pytest.approx(envs.batch.metadata["render_fps"], rel=0.01)
        assert clip.n_frames >= 8


def test_the_example_runs(example, capsys):
    assert example("sb3_ppo")(steps=2048, episodes=8) >= 0
    assert "PPO scores" in capsys.readouterr().out
