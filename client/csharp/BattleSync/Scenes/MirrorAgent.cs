using BattleSync.Motion;

namespace BattleSync.Scenes;

/// <summary>An agent as the server has told it, which may be ahead of what the game has polled.</summary>
internal sealed class MirrorAgent(uint index)
{
    public uint Index { get; } = index;

    public Track Track { get; } = new();

    /// <summary>Is false while only its movement or its visuals have come.</summary>
    public bool IsAnnounced { get; set; }

    /// <summary>Is replaced, never changed, since notices share it.</summary>
    public Wire.Agent Description { get; set; } = new();

    public ushort Party { get; set; }

    public uint Owner { get; set; }

    public byte Side { get; set; }

    public byte[]? Visuals { get; set; }

    /// <summary>Is set while it is ours.</summary>
    public Mover? Mover { get; set; }

    public bool WasOurs { get; set; }

    public TimeSpan HeardAt { get; set; }

    /// <summary>Stands in while the track is empty.</summary>
    public Pose LastPose { get; set; }

    /// <summary>The horse that the server has it on.</summary>
    public MirrorAgent? Mount { get; private set; }

    public MirrorAgent? Rider { get; private set; }

    /// <summary>Outlasts a dismounting, for the view, which trails.</summary>
    private MirrorAgent? LastMount { get; set; }

    private uint MountedAt { get; set; }

    public void SetMount(MirrorAgent? horse, uint at = 0)
    {
        if (Mount?.Rider == this)
        {
            Mount.Rider = null;
        }
        Mount = horse;
        if (horse is not null)
        {
            (LastMount, MountedAt, horse.Rider) = (horse, at, this);
        }
    }

    public void Rearm(int slot, Wire.Weapon weapon)
    {
        var old = Description.Weapons;
        Description = Description with
        {
            Weapons = [.. Enumerable.Range(0, Math.Max(old.Length, slot + 1)).Select(i => i == slot ? weapon : old.ElementAtOrDefault(i) ?? new())],
        };
    }

    public Pose PoseAt(Moment at)
    {
        if (Mover is not null)
        {
            return Mover.WholePose(at);
        }
        if (!Track.TryGetPose(at, out var pose, out bool riding))
        {
            pose = LastPose;
        }
        if (LastMount is null)
        {
            return riding ? LastPose : pose; // a rider's mounting is still on the way
        }
        if (!riding && Mount is not null && at.Since(MountedAt) >= 0)
        {
            (pose.Yaw, riding) = (0, true); // and here its first sample as a rider is
        }
        return riding ? pose.On(LastMount.PoseAsMount(at)) : pose;
    }

    /// <summary>Looks no further, so that nothing that a server says can make a loop. It also serves a horse that is gone.</summary>
    public Pose PoseAsMount(Moment at) => Mover?.Pose ?? (Track.TryGetPose(at, out var pose, out _) ? pose : LastPose);
}
