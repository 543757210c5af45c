using BattleSync.Links;
using BattleSync.Motion;
using BattleSync.Transport;
using BattleSync.Wire;

namespace BattleSync.Scenes;

// What the game says of objects. Each object's latest word is kept, so the last always arrives.
internal sealed partial class SceneLink
{
    // The allowance for messages about objects is within the server's.
    private const double PutBytesPerS = 45 * Put.MessageBytes, PutBurstBytes = 800 * Put.MessageBytes;

    /// <summary>The least time between two messages about one object.</summary>
    private static readonly TimeSpan PutGap = TimeSpan.FromMilliseconds(100);

    /// <summary>An object that is put again within this is moving, and goes by the movement stream. Otherwise it has jumped.</summary>
    private static readonly TimeSpan SteadyGap = TimeSpan.FromMilliseconds(250);

    private readonly Dictionary<uint, Put> puts = [];

    /// <summary>Those that wait for a message, the longest-waiting first.</summary>
    private readonly List<Put> putQueue = [];

    /// <summary>When the allowance will be full again.</summary>
    private TimeSpan putsPaidAt;

    /// <summary>Allocates nothing for an object of ours that only moves on.</summary>
    public void PutObject(SceneObject wanted)
    {
        var (put, thing, now) = (puts.Find(wanted.Id.Value), Objects.Find(wanted.Id.Value), Clock.Now);
        bool isNews = put is not { Message.Removed: false } || put.Message.Party != wanted.Party.Value || !put.HasState(wanted.State);
        if (isNews)
        {
            put = TakeNews(wanted.ToWire(), put, isKnown: thing is not null);
        }
        var pose = thing is { IsAcquired: true, Description.Carries: true } ? thing.PoseAt(Now) : wanted.Pose; // the speed limit would refuse one from before the game has heard
        bool isSteady = now - put!.PutAt < SteadyGap, streams = thing is { IsOurs: true } && (isSteady && IsStreaming || WasStreamedInLastFrame(put));
        put.OwesPose |= !streams && (!isSteady || put.WasStreamed || put.Pose != pose);
        (put.Pose, put.PutAt, put.WasStreamed) = (pose, now, streams);
        if (thing is { IsOurs: true })
        {
            thing.Move(put.Pose, hasJumped: !streams, now);
            thing.PoseInGame = put.Pose;
            thing.ToldPose = HandlerShowsObjects ? put.Pose : thing.ToldPose;
        }
        if (isNews || put.OwesPose)
        {
            Queue(put);
            FlushPuts(now);
            FlushSoon(now);
        }
    }

    public void RemoveObject(uint id)
    {
        var thing = Objects.Find(id);
        if (thing is null && !puts.ContainsKey(id))
        {
            return;
        }
        if (thing is not null && MayRemove(thing))
        {
            StopSimulating(thing);
        }
        puts[id] = new Put(new Wire.Object { Id = id, Removed = true });
        SendPut(puts[id], Clock.Now);
    }

    public void StopWork(uint id)
    {
        if (puts.Find(id) is { IsQueued: true } put && IsLive) // its last state goes first
        {
            SendPut(put, Clock.Now);
        }
        Tell(new Work { Object = id, Stop = true });
    }

    /// <summary>Keeps an object in the stream through a hitch, however long.</summary>
    private bool WasStreamedInLastFrame(Put put) =>
        put.WasStreamed && IsLive && !Stage.Alone && Frames.LastFrameAt >= put.PutAt && Frames.LastFrameAt - put.PutAt < SteadyGap;

    private Put TakeNews(Wire.Object message, Put? earlier, bool isKnown)
    {
        Encode(message); // throws before anything has changed
        message.State = (byte[])message.State.Clone();
        var put = earlier is { Message.Removed: false } ? earlier : new Put(message) { Creates = !isKnown || earlier is not null };
        put.Message = message;
        return puts[message.Id] = put;
    }

    private bool MayRemove(MirrorObject thing) => (Parties.Find(thing.Description.Party) is { Owner: not 0 } party ? party.Owner : Stage.Host) == Self;

    private void Queue(Put put)
    {
        if (!put.IsQueued)
        {
            put.IsQueued = true;
            putQueue.Add(put);
        }
    }

    /// <summary>Returns when it is next needed.</summary>
    private TimeSpan FlushPuts(TimeSpan now)
    {
        if (!IsLive)
        {
            return TimeSpan.MaxValue;
        }
        int kept = 0;
        bool isSpent = false;
        for (int i = 0; i < putQueue.Count; i++)
        {
            var put = putQueue[i];
            if (!put.IsQueued || puts.Find(put.Message.Id) != put)
            {
                continue;
            }
            isSpent |= (putsPaidAt - now).TotalSeconds * PutBytesPerS + put.CostBytes > PutBurstBytes;
            if (isSpent || now - put.SentAt < PutGap)
            {
                putQueue[kept++] = put;
                continue;
            }
            SendPut(put, now);
        }
        putQueue.RemoveRange(kept, putQueue.Count - kept);
        return kept == 0 ? TimeSpan.MaxValue : now + PutGap.Times(0.5);
    }

    private void SendPut(Put put, TimeSpan now)
    {
        putsPaidAt = Durations.Max(putsPaidAt, now) + Clock.Seconds(put.CostBytes / PutBytesPerS);
        var message = put.Message with { Streamed = put is { OwesPose: false, Creates: false, Message.Removed: false } };
        if (!message.Streamed && !message.Removed)
        {
            var rotation = ObjectParts.RotationAfter(put.Pose, (put.Creates ? null : Objects.Find(message.Id)?.OwnRotation) ?? default);
            message.Tick = Math.Max(Now.Tick, 1); // 0 stands for the time of its arrival
            (message.Position, message.Rotation) = (Sample.Steps(put.Pose.Position), Sample.Steps(rotation));
        }
        (put.IsQueued, put.OwesPose, put.SentAt) = (false, false, now);
        Tell(message);
    }

    /// <summary>Follows the removal of an object, unless the game has made another of its ID since.</summary>
    private void ForgetPut(uint id)
    {
        if (puts.Find(id) is { Creates: false })
        {
            puts.Remove(id);
        }
    }

    /// <summary>Forgets what cannot count. The refusal of an object that is ours is about its speed or its bounds.</summary>
    private void OnPutRefused(uint id, string reason)
    {
        if (reason == Reasons.TooOften && puts.Find(id) is { } put)
        {
            Queue(put);
        }
        else if (Objects.Find(id) is not { IsOurs: true } || puts.Find(id) is { Message.Removed: true })
        {
            puts.Remove(id);
            if (reason == Reasons.NotOwner && Objects.Find(id) is { IsOurs: false } thing && thing.Description.Owner == Self) // it came while its removal awaited an answer
            {
                SettleOwner(thing, isNew: false);
                Notices.Push(new ObjectChange(thing, thing.Description, Removed: false));
            }
        }
    }

    /// <summary>Follows the end of a spell of owning an object. What the game said during a break still counts if the object is back, and nobody else has changed its state.</summary>
    private void RevisePut(Wire.Object before, Wire.Object news)
    {
        if (puts.Find(news.Id) is { } put && news.Owner == Self && news.State.SequenceEqual(before.State))
        {
            put.OwesPose = false;
        }
        else
        {
            puts.Remove(news.Id);
        }
    }

    /// <summary>Follows a break, which may have lost any of the messages.</summary>
    private void PutAgain()
    {
        foreach (var put in puts.Values.OrderBy(put => put.Message.Id).ToList())
        {
            var known = Objects.Find(put.Message.Id)?.Description;
            if (known is null && !put.Creates)
            {
                puts.Remove(put.Message.Id);
            }
            else if (known is null || put.Message.Removed || !put.HasState(known.State) || put.Message.Party != 0 && put.Message.Party != known.Party)
            {
                Queue(put);
            }
        }
    }
}
