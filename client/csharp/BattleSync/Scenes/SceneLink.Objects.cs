using BattleSync.Links;
using BattleSync.Motion;
using BattleSync.Transport;
using BattleSync.Wire;

namespace BattleSync.Scenes;

// The scene's objects, who simulates each, and the agents who stand on them.
internal sealed partial class SceneLink
{
    /// <summary>So many removed decks are remembered, since agents may still be shown on them.</summary>
    private const int KeptDecks = 64;

    /// <summary>Leaves room for those that a break has left unconfirmed.</summary>
    private const int MaxObjects = 2 * Limits.MaxObjects;

    /// <summary>Is for every object, the removed decks, and as many again whose movement has overtaken their announcement.</summary>
    private const int MaxParts = 2 * ObjectParts.Count * (MaxObjects + KeptDecks);

    private readonly List<MirrorObject> objectsByAge = [];
    private readonly List<MirrorObject> removedDecks = [];

    /// <summary>Has the removed decks too.</summary>
    private readonly Dictionary<ushort, MirrorObject> objectsByNumber = [];
    private readonly Dictionary<uint, MirrorAgent> parts = [];

    public Dictionary<uint, MirrorObject> Objects { get; } = [];

    /// <summary>Whether the game's handler moves objects on each frame. Otherwise the game follows them by their events.</summary>
    public bool HandlerShowsObjects { get; set; }

    public MirrorObject? FindDeck(ushort number) => objectsByNumber.Find(number);

    public SceneObject Describe(MirrorObject thing) => new(thing.Description, thing.PoseAt(PresentView));

    /// <summary>Says that the game is being told of an object.</summary>
    public SceneObject Hear(ObjectChange change)
    {
        var (thing, pose) = (change.Object, change.Object.PoseAt(PresentView));
        bool isAcquired = thing.IsAcquired && change.Description.Owner == Self && !change.Removed;
        if (!HandlerShowsObjects || isAcquired)
        {
            thing.ToldPose = pose;
        }
        if (!HandlerShowsObjects || isAcquired || !thing.IsKnownToGame)
        {
            thing.PoseInGame = pose;
        }
        (thing.IsKnownToGame, thing.PlayedAt) = (true, default);
        thing.IsAcquired &= !isAcquired;
        return new SceneObject(change.Description, pose) { IsAcquired = isAcquired };
    }

    /// <summary>Moves the game's objects on to a moment, and appends those of which it must be told.</summary>
    public void PlayObjects(Moment view, Queue<MirrorObject> moved)
    {
        var now = Clock.Now;
        foreach (var thing in objectsByAge)
        {
            if (!thing.IsKnownToGame || thing.HasSettled)
            {
                continue;
            }
            thing.PlayedAt = now;
            var pose = thing.PoseAt(view);
            if (pose != thing.ToldPose)
            {
                thing.ToldPose = thing.PoseInGame = pose;
                moved.Enqueue(thing);
            }
        }
    }

    /// <summary>Turns a pose that may be on a deck into what the game is given. On a deck that has not been announced, it is left as it is.</summary>
    public Pose InScene(in Pose pose) => pose.DeckNumber != 0 && FindDeck(pose.DeckNumber) is { } deck ? deck.ToScene(pose) : pose with { DeckNumber = 0, Deck = default };

    public Drop Describe(Wire.Drop drop) => new(drop, InScene(Sample.PoseOf(new Placement { Position = drop.Position })));

    /// <summary>Takes the game's word on where one of its agents is. One who is not on the deck that it names travels in the scene.</summary>
    public void Move(Mover mover, in Pose inScene)
    {
        if (inScene.Deck.Value != 0 && Objects.Find(inScene.Deck.Value) is { } deck && deck.TryCarry(inScene, out var local))
        {
            (mover.Pose, mover.DeckYaw, mover.PositionInScene) = (local, deck.PoseInGame.Yaw, inScene.Position);
        }
        else
        {
            (mover.Pose, mover.DeckYaw) = (inScene, 0);
        }
    }

    private MirrorAgent ExpectPart(uint index)
    {
        if (parts.Find(index) is { } known)
        {
            return known;
        }
        if (parts.Count >= MaxParts)
        {
            ForgetUnannouncedParts();
        }
        return parts[index] = new MirrorAgent(index, Changed);
    }

    private void ForgetUnannouncedParts() =>
        parts.Keys.Where(index => FindDeck(ObjectParts.NumberOf(index)) is null).ToList().ForEach(index => parts.Remove(index));

    private void OnObject(Wire.Object news)
    {
        unconfirmed?.Objects.Remove(news.Id);
        var thing = Objects.Find(news.Id);
        if (thing is not null && (news.Removed || news.Number != thing.Number)) // it may have been made anew
        {
            Remove(thing);
            thing = null;
        }
        if (news.Removed || thing is null && (Objects.Count >= MaxObjects || FindDeck(news.Number) is { IsGone: false }))
        {
            ForgetPut(news.Id);
            return;
        }
        bool isNew = thing is null;
        thing ??= Add(news);
        if (thing.IsOurs && (news.Owner != Self || news.Tenure != thing.Description.Tenure))
        {
            StopSimulating(thing);
            RevisePut(thing.Description, news);
        }
        thing.Description = news;
        Place(thing.Parts[ObjectParts.Translation], news.Position);
        Place(thing.Parts[ObjectParts.Rotation], news.Rotation);
        SettleOwner(thing, isNew);
        if (isNew)
        {
            thing.PoseInGame = thing.PoseAt(PresentView);
        }
        if (news.Worked && news.Owner == Self)
        {
            working.Remove(news.Id);
        }
        Notices.Push(new ObjectChange(thing, news, Removed: false));

        static void Place(MirrorAgent part, Point at) => (part.LastPose, part.HeardAt) = (new Pose { Position = Sample.Metres(at) }, Clock.Now);
    }

    private MirrorObject Add(Wire.Object news)
    {
        removedDecks.RemoveAll(removed => removed.Number == news.Number); // a power cut at the server can undo a removal
        var thing = new MirrorObject(news, new MirrorAgent[ObjectParts.Count]);
        Objects[news.Id] = objectsByNumber[news.Number] = thing;
        objectsByAge.Add(thing);
        for (int part = 0; part < ObjectParts.Count; part++)
        {
            thing.Parts[part] = ExpectPart(ObjectParts.IndexOf(news.Number, part));
        }
        return thing;
    }

    /// <summary>Starts simulating an object that has become this client's.</summary>
    private void SettleOwner(MirrorObject thing, bool isNew)
    {
        bool ours = thing.Description.Owner == Self;
        var put = puts.Find(thing.Id.Value);
        if (put is not null && isNew)
        {
            put.Creates = false;
        }
        if (!ours && put is { IsQueued: false })
        {
            puts.Remove(thing.Id.Value);
        }
        if (!ours || thing.IsOurs || put is { Message.Removed: true })
        {
            return;
        }
        var now = Now;
        var pose = put is not null && isNew ? put.Pose : thing.PoseAt(now); // a game that made it has gone on since
        for (int part = 0; part < ObjectParts.Count; part++)
        {
            StartMoving(new Mover(thing.Parts[part], new Pose { Position = thing.PartAt(part, now) }) { IsSampling = true });
        }
        thing.Move(pose, hasJumped: false, Clock.Now);
        thing.IsAcquired = put is null || !isNew;
        thing.ToldPose = put is not null && isNew ? pose : thing.ToldPose;
        if (put is { IsQueued: false } && !isNew && IsLive) // it was put while it was another's, which did not count
        {
            puts.Remove(thing.Id.Value);
        }
    }

    /// <summary>Leaves an object where the game had it, until its new owner's samples come.</summary>
    private void StopSimulating(MirrorObject thing)
    {
        thing.IsAcquired = false;
        foreach (var part in thing.Parts.Where(part => part.Mover is not null))
        {
            (part.LastPose, part.HeardAt) = (part.Mover!.Pose, Clock.Now);
            StopMoving(part);
            part.Track.HideStale(Now.Tick, (uint)(FirstSampleWaitS * TickRateHz));
        }
    }

    private void Remove(MirrorObject thing)
    {
        StopSimulating(thing);
        thing.IsGone = true;
        Objects.Remove(thing.Id.Value);
        objectsByAge.Remove(thing);
        if (thing.Description.Carries)
        {
            removedDecks.Add(thing);
        }
        var forgotten = !thing.Description.Carries ? thing : removedDecks.Count > KeptDecks ? removedDecks[0] : null;
        if (forgotten is not null)
        {
            removedDecks.Remove(forgotten);
            objectsByNumber.Remove(forgotten.Number);
            Array.ForEach(forgotten.Parts, part => parts.Remove(part.Index));
        }
        Notices.Push(new ObjectChange(thing, thing.Description, Removed: true));
    }
}
