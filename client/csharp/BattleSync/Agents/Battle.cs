using BattleSync.Agents;
using BattleSync.Links;
using BattleSync.Motion;
using BattleSync.Scenes;
using BattleSync.Transport;

namespace BattleSync;

/// <summary>
/// The agents of a scene that the game has entered. Call <see cref="Update"/> on every frame, and the rest as things happen.
/// What is said of an agent that this client does not simulate is ignored, so the engine's callbacks can be passed on as they come.
/// Use it only on the thread that polls. Nothing here waits for the network.
/// </summary>
/// <typeparam name="TAgent">The mod's own class of agent.</typeparam>
public sealed partial class Battle<TAgent> : IBattle where TAgent : class
{
    private readonly SceneLink link;
    private readonly BattleHandler<TAgent> handler;
    private readonly AgentTable<TAgent> table = new();
    private readonly bool showsObjects;
    private Point3? camera;
    private bool hasBadTimeScale;

    internal Battle(Seat seat, SceneLink link, BattleHandler<TAgent> handler)
    {
        (Seat, this.link, this.handler) = (seat, link, handler ?? throw new ArgumentNullException(nameof(handler)));
        showsObjects = OverridesShowObject();
    }

    /// <summary>The scene's members, parties, data and result.</summary>
    public Seat Seat { get; }

    /// <summary>How far in the past others' agents are shown: just enough for their movement to have arrived.</summary>
    public TimeSpan ViewDelay => Clock.Seconds(link.ViewDelayS);

    /// <summary>Reads and sends the poses of this client's agents, and shows everybody else's. Call it once a frame, after Poll and the game's own step, at any frame rate.</summary>
    /// <remarks>After 3 s of fighting in company without it, unless time is paused, the game counts as stalled: others are told, and its NPC parties pass on.</remarks>
    public void Update()
    {
        if (link.HasEnded || over is not null)
        {
            return;
        }
        var (now, own) = (Clock.Now, table.Own);
        // Backwards, since the handler may withdraw an agent, whose place the last then takes.
        for (int i = own.Count - 1; i >= 0; i = Math.Min(i, own.Count) - 1)
        {
            var listing = own[i];
            listing.Pose = handler.ReadPose(listing.Agent);
        }
        Moment shown;
        lock (link.Gate)
        {
            foreach (var listing in own)
            {
                TakePose(listing);
            }
            link.OnFrame(now);
            shown = link.ViewMoment;
            if (showsObjects)
            {
                link.PlayObjects(shown, movedObjects);
            }
            table.Others.Refresh(shown.Tick, link);
        }
        ShowObjects();
        table.Others.Show(shown, handler);
        faults.PassOn();
    }

    /// <summary>Asks for battle time to run at a speed, from 0 for a pause to 10, in steps of 0.01. The wish stands until the next, and may be made on every frame.</summary>
    /// <remarks>A player who is alone always gets it. Change the game's speed only on <see cref="Seat.TimeScaleChanged"/>.</remarks>
    public void SetTimeScale(float scale)
    {
        RequirePlayer();
        bool valid = scale >= 0;
        lock (link.Gate)
        {
            if (valid)
            {
                link.WishForTimeScale((ushort)Math.Min(Math.Round(scale * TimeScale.NormalPercent), ushort.MaxValue));
            }
            else if (!hasBadTimeScale)
            {
                link.RefuseHere(Subject.TimeScale, agent: 0, Reasons.Malformed, value: scale);
            }
        }
        hasBadTimeScale = !valid;
    }

    /// <summary>Whether this client simulates an agent.</summary>
    public bool IsOwn(TAgent agent) => table.Find(agent) is { Mover: not null } or { Mirror: null };

    /// <summary>Lists everybody's agents that the game has.</summary>
    public IReadOnlyList<TAgent> GetAgents() => [.. table.All];

    /// <summary>Returns the server's latest word on an agent, or null if that is gone or not yet fielded.</summary>
    public AgentInfo? GetInfo(TAgent agent) => table.Find(agent)?.Mirror is { } mirror ? link.Locked(() => link.Describe(mirror.Index)) : null;

    /// <summary>Has the agents around one agent shown best. The default is this client's oldest living agent.</summary>
    public void FocusOn(TAgent agent)
    {
        if (table.Find(agent)?.Mirror is { } mirror)
        {
            camera = null;
            Focus(new Wire.Focus { OnAgent = true, Agent = mirror.Index });
        }
    }

    /// <summary>Has the agents around a camera shown best. It may be called on every frame.</summary>
    public void FocusAt(Point3 position)
    {
        const float worthTellingM = 2;
        if (position.IsValid && !(camera?.DistanceTo(position) < worthTellingM))
        {
            camera = position;
            Focus(new Wire.Focus { Point = Sample.Steps(position) });
        }
    }

    /// <summary>Sends a mod message that names agents. Each receiver gets its own objects for them, from <see cref="ModMessage.GetAgents"/>.</summary>
    /// <returns>False if it was not sent: the link is broken, 512 KB are waiting their turn, or an agent is gone or not yet fielded.</returns>
    /// <exception cref="ArgumentException">It has no channel, or is too large.</exception>
    public bool Send(string channel, byte[] payload, IEnumerable<TAgent> agents, Recipient to = default, Delivery delivery = Delivery.Reliable, uint tag = 0)
    {
        var named = agents.Map(agent => table.Find(agent)?.Mirror);
        return named.All(mirror => mirror is not null) && link.SendModMessage(to.Address(channel, payload, delivery, named.Map(mirror => mirror!.Index), tag));
    }

    private void Focus(Wire.Focus focus) => link.Locked(() => link.FocusOn(focus));

    /// <summary>Needs the gate. An agent whose pose makes no sense stays where it was, and the game is told once.</summary>
    private void TakePose(Listing<TAgent> listing)
    {
        if (listing is not { Mover: { } mover, Leaving: null })
        {
            return;
        }
        bool valid = listing.Pose.IsValid;
        if (valid)
        {
            link.Move(mover, listing.Pose);
        }
        else if (!listing.HasBadPose)
        {
            link.RefuseHere(Subject.Move, mover.Agent.Index, Reasons.BadPose);
        }
        listing.HasBadPose = !valid;
    }
}
