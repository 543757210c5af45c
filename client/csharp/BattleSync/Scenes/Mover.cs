using BattleSync.Motion;
using BattleSync.Stances;

namespace BattleSync.Scenes;

/// <summary>One of this client's agents, or a part of one of its objects, for one spell of owning it.</summary>
internal sealed class Mover(MirrorAgent agent, Pose pose)
{
    private readonly Resampler resampler = new();
    private byte epoch;

    /// <summary>Has a bit for each slot on which the game has had the last word, which a description must not undo.</summary>
    private int changedSlots;

    public MirrorAgent Agent { get; } = agent;

    /// <summary>The game's last word, which may be relative to a deck.</summary>
    public Pose Pose { get; set; } = pose;

    /// <summary>The yaw of the deck that the pose is relative to, or 0.</summary>
    public float DeckYaw { get; set; }

    /// <summary>Is kept up only on a deck.</summary>
    public Point3 PositionInScene { get; set; }

    /// <summary>Begins when both the server and the game know that it is ours.</summary>
    public bool IsSampling
    {
        get => Stance.MaySend;
        set => Stance.MaySend = value;
    }

    /// <summary>Whether it has had no frame since it was placed.</summary>
    public bool IsRestarted => !resampler.IsStarted;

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

    /// <summary>Its weapons as the server last described them.</summary>
    public Wire.Weapon[] DescribedWeapons { get; set; } = agent.Description.Weapons;

    /// <summary>Counts the times that the game has put it elsewhere.</summary>
    public int Relocations { get; set; }

    public bool IsRelocationDue { get; set; }

    public int RelocationsUnanswered { get; set; }

    public bool IsRelocating => IsRelocationDue || RelocationsUnanswered > 0;

    /// <summary>A rider's yaw, relative to the deck that his horse is on. The game need not name one for him.</summary>
    private float YawOnHorse => Horse?.Mover is { } horse ? Pose.Yaw + DeckYaw - horse.DeckYaw : Pose.Yaw;

    public bool HasLastWord(int slot) => (changedSlots & 1 << slot) != 0;

    public void SetLastWord(int slot, bool isGames) => changedSlots = isGames ? changedSlots | 1 << slot : changedSlots & ~(1 << slot);

    public Pose WholePose(Moment at) => Horse is null ? Pose : Horse.PoseAsMount(at) with { Yaw = YawOnHorse, Pitch = Pose.Pitch, Flags = Pose.Flags };

    /// <summary>Puts it on a horse or, with null, on the ground where its horse is.</summary>
    public void Ride(MirrorAgent? horse, Moment at)
    {
        WantedHorse = horse;
        if (horse != Horse)
        {
            (Pose, DeckYaw, Horse) = (WholePose(at), Horse?.Mover?.DeckYaw ?? DeckYaw, horse);
            resampler.Restart();
        }
    }

    /// <summary>Has its next pose count as placed, and not as reached by moving.</summary>
    public void Restart(byte? newEpoch = null)
    {
        epoch = newEpoch ?? epoch;
        resampler.Restart();
    }

    /// <summary>Is Restart for one that must not miss a sample.</summary>
    public void Cut() => resampler.Cut();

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
            due = resampler.Add(new Pose { Yaw = Angles.Wrap(YawOnHorse - mount.Yaw), Pitch = Pose.Pitch, Flags = Pose.Flags }, at, out sample);
            sample.Ride(Decks.StepsOf(mount));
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
            sample.Ride(Decks.StepsOf(Horse.PoseAsMount(at)));
        }
        sample.Epoch = epoch;
        return started;
    }
}
