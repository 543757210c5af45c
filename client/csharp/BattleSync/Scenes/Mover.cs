using BattleSync.Motion;
using BattleSync.Stances;

namespace BattleSync.Scenes;

/// <summary>One of this client's agents, for one spell of owning it.</summary>
internal sealed class Mover(MirrorAgent agent, Pose pose)
{
    private readonly Resampler resampler = new();
    private byte epoch;

    public MirrorAgent Agent { get; } = agent;

    /// <summary>The game's last word.</summary>
    public Pose Pose { get; set; } = pose;

    /// <summary>Begins when both the server and the game know that it is ours.</summary>
    public bool IsSampling
    {
        get => Stance.MaySend;
        set => Stance.MaySend = value;
    }

    public bool IsOver => Agent.Mover != this;

    public Outgoing? Stream { get; set; }

    public OutgoingStance Stance { get; } = new(agent.Index, agent.Stance.Newest);

    public ushort Party { get; set; }

    public uint Tenure { get; set; }

    /// <summary>What it rides, as soon as the game says so.</summary>
    public MirrorAgent? Horse { get; private set; }

    /// <summary>What it last asked to ride. After a refusal of an earlier request, that may yet be granted.</summary>
    public MirrorAgent? WantedHorse { get; set; }

    /// <summary>Whether the game has asked to mount or dismount.</summary>
    public bool HasAskedToRide { get; set; }

    /// <summary>Was made alone in the scene, and is sent only if it hits.</summary>
    public Wire.Action? HeldSwing { get; set; }

    public Pose WholePose(Moment at) => Horse is null ? Pose : Horse.PoseAsMount(at) with { Yaw = Pose.Yaw, Pitch = Pose.Pitch, Flags = Pose.Flags };

    /// <summary>Puts it on a horse or, with null, on the ground where its horse is.</summary>
    public void Ride(MirrorAgent? horse, Moment at)
    {
        WantedHorse = horse;
        if (horse != Horse)
        {
            (Pose, Horse) = (WholePose(at), horse);
            resampler.Restart();
        }
    }

    /// <summary>Has its next pose count as placed, and not as reached by moving.</summary>
    public void Restart(byte? newEpoch = null)
    {
        epoch = newEpoch ?? epoch;
        resampler.Restart();
    }

    public bool TrySample(Moment at, out Sample sample)
    {
        bool due;
        if (Horse is null)
        {
            due = resampler.Add(Pose, at, out sample);
        }
        else
        {
            var mount = Horse.PoseAsMount(at);
            due = resampler.Add(new Pose { Yaw = Angles.Wrap(Pose.Yaw - mount.Yaw), Pitch = Pose.Pitch, Flags = Pose.Flags }, at, out sample);
            sample.Ride(Sample.Steps(mount.Position));
        }
        sample.Epoch = epoch;
        return due;
    }

    /// <summary>Gives a sample of it at rest where the game left it.</summary>
    public bool TryHalt(Moment at, out Sample sample)
    {
        bool started = resampler.TryHalt(out sample);
        if (Horse is not null)
        {
            sample.Ride(Sample.Steps(Horse.PoseAsMount(at).Position));
        }
        sample.Epoch = epoch;
        return started;
    }
}
