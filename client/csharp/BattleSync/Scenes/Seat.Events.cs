using BattleSync.Links;
using BattleSync.Scenes;

namespace BattleSync;

/// <summary>What a seat needs of its battle, whatever that one's agents are.</summary>
internal interface IBattle
{
    void Deliver(Notice notice);

    /// <summary>Tells of the stances and actions that the view has reached.</summary>
    void PlayWhatIsDue();

    object? Find(uint index);
}

public sealed partial class Seat
{
    private readonly Action<Notice> deliver;
    private readonly Queue<MirrorObject> movedObjects = new();
    private IBattle? battle;

    /// <summary>Tells of the phase, the host and the leaders, at first and when they change.</summary>
    public event Action<Stage>? StageChanged;

    /// <summary>Tells of each member, at first and when its presence changes, or its game stalls or is back.</summary>
    public event Action<Member>? MemberChanged;

    /// <summary>Tells of each party, at first and when its owner or its state changes.</summary>
    public event Action<Party>? PartyChanged;

    /// <summary>This game, or another, could not create agents: <see cref="BattleHandler{TAgent}.Spawn"/> returned null. Their owner hears it too. Show its message.</summary>
    public event Action<UnspawnedTroop>? TroopUnspawned;

    /// <summary>Tells of each object, at first, when it is put again and when it changes hands.</summary>
    /// <remarks>Unless the handler overrides <see cref="BattleHandler{TAgent}.ShowObject"/>, it also comes on every Poll while the object moves.</remarks>
    public event Action<SceneObject>? ObjectChanged;

    /// <summary>An object was taken away.</summary>
    public event Action<SceneObject>? ObjectRemoved;

    /// <summary>Battle time runs at another speed, or a player asks for one. Run the game at its <see cref="TimeScale.Scale"/>.</summary>
    public event Action<TimeScale>? TimeScaleChanged;

    /// <summary>Tells of the battle data, at first and when it changes.</summary>
    public event Action<DataChange>? DataChanged;

    /// <summary>Stands in for <see cref="DataChanged"/> with <see cref="ClientOptions.UseOlderCommands"/>. After a break, the lines start from no data.</summary>
    public event Action<string>? CommandReceived;

    /// <summary>A mod message has come from somebody in the scene.</summary>
    public event Action<ModMessage>? MessageReceived;

    /// <summary>One of this client's mod messages did not reach somebody.</summary>
    public event Action<UndeliveredMessage>? MessageUndelivered;

    /// <summary>So many mod messages were dropped, because 16,384 or 16 MB were waiting for the game to poll.</summary>
    public event Action<int>? MessagesMissed;

    /// <summary>The link has broken, and the client is reconnecting. The game may play on, but its actions and hits are void until the frame after <see cref="CaughtUp"/>.</summary>
    public event Action? Interrupted;

    /// <summary>The game now has the scene's present state: after entering, after a break, and after the link or the game fell behind.</summary>
    public event Action? CaughtUp;

    /// <summary>Is the last event. If the game crashes or throws in a handler, the result comes again as <see cref="BattleSyncClient.ResultArrived"/>.</summary>
    public event Action<SeatEnding>? Ended;

    internal void Poll()
    {
        link.Notices.Deliver(deliver);
        if (!lobby.IsDisposed)
        {
            battle?.PlayWhatIsDue();
            FollowObjects();
        }
    }

    /// <summary>Is for a handler that does not show objects itself.</summary>
    private void FollowObjects()
    {
        lock (link.Gate)
        {
            if (!link.HandlerShowsObjects && !link.HasEnded)
            {
                link.PlayObjects(link.PresentView, movedObjects);
            }
        }
        while (movedObjects.Count > 0)
        {
            var thing = movedObjects.Dequeue();
            if (!thing.IsGone && !link.IsClosed)
            {
                ObjectChanged?.Invoke(new SceneObject(thing.Description, thing.PoseInGame));
            }
        }
    }

    private void Deliver(Notice notice)
    {
        // A game that has left has no scene to show the news in.
        if (lobby.IsDisposed || link.IsClosed && notice is not (Completion or Links.Ended))
        {
            return;
        }
        battle?.Deliver(notice);
        switch (notice)
        {
            case Completion completion: completion.Complete(); break;
            case Heard(Wire.Stage stage): StageChanged?.Invoke(new Stage(stage)); break;
            case Heard(Wire.Member member): MemberChanged?.Invoke(new Member(member)); break;
            case Heard(Wire.Party party): PartyChanged?.Invoke(new Party(party)); break;
            case Heard(Wire.Command command): CommandReceived?.Invoke(command.Line); break;
            case Heard(Wire.ModMessage modMessage): MessageReceived?.Invoke(new ModMessage(modMessage, Find(modMessage.Agents))); break;
            case Heard(Wire.Undelivered modMessage): MessageUndelivered?.Invoke(new UndeliveredMessage(modMessage)); break;
            case Heard(Wire.Unspawned troop): TroopUnspawned?.Invoke(new UnspawnedTroop(troop, link.Locked(() => link.Members.Find(troop.By)?.Name ?? "a player"))); break;
            case Heard(Wire.CaughtUp): CaughtUp?.Invoke(); break;
            case Heard(Wire.TimeScale time): Tell(time); break;
            case ObjectChange change: Tell(change); break;
            case DataNews news: DataChanged?.Invoke(news.Change); break;
            case Missed missed: MessagesMissed?.Invoke(missed.Count); break;
            case Interruption: Interrupted?.Invoke(); break;
            case Links.Ended ended: End(ended); break;
        }
    }

    private void Tell(Wire.TimeScale time)
    {
        var scale = link.Locked(() => link.Hear(time));
        TimeScaleChanged?.Invoke(scale);
    }

    private void Tell(ObjectChange change)
    {
        var thing = link.Locked(() => link.Hear(change));
        if (thing.IsAcquired)
        {
            battle?.Deliver(change);
        }
        (change.Removed ? ObjectRemoved : ObjectChanged)?.Invoke(thing);
    }

    private object?[] Find(uint[] indices) => indices.Map(index => battle?.Find(index));

    private void End(Ended ended)
    {
        Ending = new SeatEnding(ended);
        Ended?.Invoke(Ending);
        if (ended.Result is { } result)
        {
            link.Locked(() => link.ConfirmResult(result.Key));
        }
    }
}
