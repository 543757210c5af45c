using BattleSync.Motion;

namespace BattleSync.Scenes;

/// <summary>An agent as the server has told it, which may be ahead of what the game has polled.</summary>
internal sealed class MirrorAgent(uint index, ChangedAgents changed)
{
    private Pose lastPose;

    public uint Index { get; } = index;

    /// <summary>Whoever changes it calls NoteChange, or sets a property that does.</summary>
    public Track Track { get; init; } = new();

    /// <summary>Is false while only its movement or its visuals have come.</summary>
    public bool IsAnnounced { get; set; }

    public bool IsGone { get; set; }

    /// <summary>Is replaced, never changed, since notices share it. Its stance is not kept up.</summary>
    public Wire.Agent Description { get; set; } = new();

    public MirrorStance Stance { get; init; } = new();

    public ushort Party { get; set; }

    public uint Owner { get; set; }

    /// <summary>Has no keeper while its party's owner simulates it.</summary>
    public (uint Keeper, uint Serial) Loan { get; set; }

    public byte Side { get; set; }

    public byte[]? Visuals { get; set; }

    /// <summary>Is set while it is ours.</summary>
    public Mover? Mover
    {
        get;
        set
        {
            field = value;
            NoteChange();
        }
    }

    public bool WasOurs { get; set; }

    public TimeSpan HeardAt { get; set; }

    /// <summary>When this client last claimed a blow on it or on its horse.</summary>
    public TimeSpan StruckAt { get; set; }

    /// <summary>Stands in while the track is empty.</summary>
    public Pose LastPose
    {
        get => lastPose;
        set
        {
            lastPose = value;
            NoteChange();
        }
    }

    /// <summary>The horse that the server has it on.</summary>
    public MirrorAgent? Mount { get; private set; }

    public MirrorAgent? Rider { get; private set; }

    /// <summary>Outlasts a dismounting, for the view, which trails.</summary>
    public MirrorAgent? LastMount { get; private set; }

    /// <summary>Any sample on foot up to this tick is from before he got on his last mount.</summary>
    public uint WalkedUntil { get; set; }

    private uint MountedAt { get; set; }

    public void NoteChange() => changed.Add(Index);

    public void SetMount(MirrorAgent? horse, uint at = 0)
    {
        NoteChange();
        if (Mount?.Rider == this)
        {
            Mount.Rider = null;
        }
        Mount = horse;
        if (horse is not null)
        {
            (LastMount, MountedAt, WalkedUntil, horse.Rider) = (horse, at, at, this);
        }
    }

    public Weapon WeaponIn(int slot) => Weapon.In(Description.Weapons, slot);

    public void Rearm(int slot, Weapon weapon)
    {
        var old = Description.Weapons;
        Description = Description with
        {
            Weapons = [.. Enumerable.Range(0, Math.Max(old.Length, slot + 1)).Select(i => i == slot ? weapon.ToWire() : old.ElementAtOrDefault(i) ?? new())],
        };
    }

    public Pose PoseAt(Moment at)
    {
        Curve curve = default;
        FitCurve(at.Tick, ref curve);
        return curve.At(at);
    }

    public Pose PoseAsMount(Moment at)
    {
        if (Mover is not null)
        {
            return Mover.Pose;
        }
        Curve curve = default;
        FitOwnCurve(at.Tick, ref curve);
        return curve.At(at);
    }

    /// <summary>The curve holds until this agent or its last mount is among the changed.</summary>
    public void FitCurve(uint tick, ref Curve curve)
    {
        if (Mover is not null)
        {
            curve.Hold(tick, Mover.WholePose(new Moment(tick)), lasts: false);
            return;
        }
        FitOwnCurve(tick, ref curve);
        if (curve.IsRiding && AwaitsMounting(tick))
        {
            curve.Hold(tick, lastPose, lasts: false);
        }
        else if (LastMount is not null && (curve.IsRiding || Mount is not null && tick.Since(MountedAt) >= 0))
        {
            Curve mount = default;
            LastMount.FitOwnCurve(tick, ref mount);
            curve.Ride(mount);
        }
        else if (Mount is not null)
        {
            curve.EndAt(MountedAt);
        }
    }

    /// <summary>Whether a rider's samples have overtaken the news of his horse. He then waits where he last stood.</summary>
    private bool AwaitsMounting(uint tick)
    {
        if (Mount is not null)
        {
            return false;
        }
        if (!Track.TryFindOnFoot(tick, out var onFoot) || LastMount is not null && onFoot.Tick.Since(WalkedUntil) <= 0)
        {
            return LastMount is null;
        }
        lastPose = onFoot.Predict(0);
        return true;
    }

    /// <summary>Looks at no mount, so that nothing that a server says can make a loop. It also serves a horse that is gone.</summary>
    private void FitOwnCurve(uint tick, ref Curve curve)
    {
        if (Mover is not null || !Track.TryFitCurve(tick, ref curve))
        {
            curve.Hold(tick, Mover?.Pose ?? LastPose, lasts: Mover is null);
        }
        Track.EndWithHiding(tick, ref curve);
    }
}
