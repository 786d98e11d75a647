import numpy as np
import pytest
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.logger import configure
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    VecFrameStack,
    VecNormalize,
    VecVideoRecorder,
)

import gridcade
from gridcade.sb3 import FastCNN, SmallCNN, make_vec_env

SMALL_CNN = {"features_extractor_class": SmallCNN}


@pytest.fixture(autouse=True)
def one_thread():
    """On a busy machine, PyTorch's threads spend their time waiting for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def dummy_vec_env(game, num_envs, **options):
    options |= {"dtype": "float32", "channels_last": True}
    return DummyVecEnv([lambda: Monitor(gridcade.make(game, **options))] * num_envs)


def seed_alike(native, dummy, seed):
    dummy._seeds = list(native.seed(seed))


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
    seed_alike(native, dummy, 5)
    assert truncates in play_side_by_side(native, dummy, 50 if truncates else 600)
    play_side_by_side(native, dummy, 20)  # The seed is used once.


def test_reset_options_pick_levels_once():
    options = {"levels": range(50), "max_episode_steps": 9}
    native, dummy = make_vec_env("pacman", 4, **options), dummy_vec_env("pacman", 4, **options)
    seed_alike(native, dummy, 0)
    for envs in (native, dummy):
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


def test_options_by_episode_can_be_read_and_set_through_wrappers():
    envs = VecNormalize(make_vec_env("pacman", 3, max_episode_steps=1, events=True))
    envs.set_attr("start_stage", range(4, 5), indices=[0, -1])
    envs.env_method("set_options", ghosts=2)
    envs.set_options([{}, {"lives": 1}, {}])
    assert envs.get_attr("start_stage") == [range(4, 5), 1, range(4, 5)]
    envs.reset()
    infos = envs.step(np.zeros(3, int))[3]
    drawn = [(info["start_stage"], info["start_lives"], info["ghosts"]) for info in infos]
    assert drawn == [(4, 3, 2), (1, 1, 2), (4, 3, 2)]
    assert infos[0]["events"]["life_lost"] == 0


def test_several_games_are_drawn_in_one_picture():
    envs = make_vec_env(["pacman", "breakout"], 2, view=9, render_mode="rgb_array")
    envs.reset()
    assert envs.render().any()


def test_with_episodic_life_an_episodes_record_is_of_the_whole_game():
    envs = make_vec_env("pacman", 1, episodic_life=True)
    envs.reset()
    ends = []
    while len(ends) < 3:
        _, _, dones, infos = envs.step(np.zeros(1, int))
        ends += infos if dones[0] else []
    assert ["episode" in info for info in ends] == [False, False, True]
    assert ends[2]["episode"]["r"] == ends[2]["score"]


def test_the_expert_plays_through_wrappers():
    envs = VecFrameStack(make_vec_env("pacman", 2), 2)
    envs.seed(0)
    envs.reset()
    expert = gridcade.Agent("expert", envs)
    scores = sum(envs.step(expert.act())[1] for _ in range(300))
    assert scores.min() > 2 * gridcade.evaluate("pacman", max_episode_steps=300).mean


@pytest.mark.parametrize("name", ["view", "sticky_actions", "render_mode", "options", "score"])
def test_set_attr_refuses_what_would_not_change_the_game(name):
    envs = VecNormalize(make_vec_env("pacman", 2))
    with pytest.raises(AttributeError, match=name):
        envs.set_attr(name, 5)
    assert getattr(envs.batch, name, None) != 5


def test_seeds_0_and_1_share_no_slot_and_play_as_a_batchs_do():
    states = []
    for seed in (0, 1):
        envs, batch = make_vec_env("pacman", 8), gridcade.make_vec("pacman", 8)
        PPO("MlpPolicy", envs, n_steps=8, seed=seed, device="cpu")
        envs.reset()
        batch.reset(seed=seed)
        assert envs.batch.get_state() == batch.get_state()
        states += batch.get_state()
    assert len(set(states)) == 16
    assert len({*envs.seed(), *envs.seed()}) == 16


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{"view": 7}, {"obs": "rgb"}])
def test_the_rollout_buffer_holds_what_vec_normalize_gives(options):
    envs = VecNormalize(make_vec_env("pacman", 2, **options))
    model = PPO("CnnPolicy", envs, n_steps=8, batch_size=16, policy_kwargs=SMALL_CNN, seed=0)
    model.n_epochs = 1
    seen = []
    model.learn(16, lambda names, _: seen.append(names["new_obs"]) or True)
    stored = model.rollout_buffer.observations.reshape(2, 8, *envs.observation_space.shape)
    np.testing.assert_array_equal(stored[:, 1:], np.stack(seen[:-1], 1))
    assert stored.min() < 0


@pytest.mark.parametrize(("options", "axis"), [({}, 3), ({"view": 3}, 3), ({"obs": "rgb"}, 1)])
def test_frames_stack_along_the_channels(options, axis):
    inner = make_vec_env("pacman", 2, **options)
    envs = VecFrameStack(inner, 2)
    envs.reset()
    before = inner.batch.observe()
    stacked = envs.step(np.array([2, 4]))[0]
    assert before.shape[axis] == (3 if "obs" in options else len(inner.batch.channels))
    np.testing.assert_array_equal(stacked, np.concatenate([before, inner.batch.observe()], axis))


@pytest.mark.parametrize(
    ("options", "wrapper"),
    [
        ({"dtype": np.uint8}, "VecNormalize"),
        ({"channels_last": False}, "VecFrameStack"),
        ({"obs": "rgb", "dtype": "float32"}, "VecFrameStack"),
    ],
)
def test_options_that_a_wrapper_would_misread_warn(options, wrapper):
    with pytest.warns(UserWarning, match=wrapper) as caught:
        make_vec_env("pacman", 2, **options)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.filterwarnings("ignore:the shape")
def test_with_the_defaults_the_extractor_finds_the_planes_of_any_view_and_stack(game):
    for view in (None, *range(3, 32, 2)):
        for frames in (1, 2, 3, 4):
            envs = VecFrameStack(make_vec_env(game, 1, view=view), frames)
            extractor = SmallCNN(envs.observation_space, 1)
            assert extractor.channels_last
            assert extractor.layers[0].in_channels == frames * len(envs.batch.channels)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"view": 3}, {"dtype": "float32"}, {"obs": "rgb"}])
def test_the_extractor_gives_the_same_features_in_either_layout(game, options):
    features = []
    for channels_last in (False, True):
        env = gridcade.make(game, channels_last=channels_last, **options)
        torch.manual_seed(0)
        obs = torch.from_numpy(env.reset(seed=0)[0][None]).float()
        features.append(SmallCNN(env.observation_space, 24)(obs))
    assert features[0].shape == (1, 24)
    torch.testing.assert_close(*features, atol=1e-3, rtol=1e-4)


def test_the_fast_extractor_learns_from_stacked_frames_and_loads_again(tmp_path):
    envs = VecFrameStack(make_vec_env("minatar_breakout", 16), 2)
    fast = {"features_extractor_class": FastCNN, "features_extractor_kwargs": {"norm": True}}
    model = PPO("CnnPolicy", envs, 1e-3, n_steps=64, batch_size=256, policy_kwargs=fast, seed=0)
    model.learn(20_000).save(tmp_path / "model")
    assert np.mean([episode["r"] for episode in model.ep_info_buffer]) > 1.5  # Random gets 0.5.
    obs, again = envs.reset(), PPO.load(tmp_path / "model")
    values = [one.policy.predict_values(torch.from_numpy(obs)) for one in (model, again)]
    assert torch.equal(*values)


def test_the_extractor_says_so_when_a_shape_fits_both_layouts():
    space = gridcade.make("breakout", view=5, channels_last=True).observation_space
    with pytest.warns(UserWarning, match="channels_last=False"):
        SmallCNN(space)
    assert SmallCNN(space, channels_last=True).channels_last


@pytest.mark.filterwarnings("ignore:with (dtype|channels_last)")
@pytest.mark.parametrize("options", [{}, {"dtype": "uint8", "channels_last": False}])
def test_a_saved_model_loads_and_acts_the_same(options, tmp_path):
    envs = make_vec_env("pacman", 4, view=7, **options)
    model = PPO("CnnPolicy", envs, n_steps=16, policy_kwargs=SMALL_CNN, seed=0)
    model.save(tmp_path / "model")
    obs = torch.from_numpy(envs.reset())
    loaded = PPO.load(tmp_path / "model", envs)
    assert torch.equal(loaded.policy.predict_values(obs), model.policy.predict_values(obs))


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
    seed_alike(native, dummy, 3)
    for envs in (native, dummy):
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
