using System.Threading.Tasks;
using BattleSync.Transport;
using BattleSync.Wire;

namespace BattleSync.Links;

internal abstract partial class Link
{
    private readonly Codec encoder = new();
    private readonly Dictionary<uint, Action<Message?, BattleSyncException?>> awaited = [];
    private readonly int maxMessageBytes;
    private uint lastRequest;

    protected bool HasUnsent => outbox.Count > 0;

    public abstract Promise<T> Promise<T>();

    public Task<T> Broken<T>(BattleSyncException cause)
    {
        var promise = Promise<T>();
        promise.Break(cause);
        return promise.Task;
    }

    /// <summary>Throws ArgumentException if the message breaks a limit.</summary>
    public byte[] Encode(Message message)
    {
        byte[] bytes = encoder.Encode(message);
        return bytes.Length <= maxMessageBytes ? bytes : throw new ArgumentOutOfRangeException(null, $"it takes {bytes.Length} bytes, above the limit of {maxMessageBytes}");
    }

    /// <summary>With no connection, it only checks the message.</summary>
    public void Send(Message message, Lane lane = Lane.Events) => Send(Encode(message), lane);

    /// <summary>Numbers a request and sends it. Then onAnswer is called once, with the gate: with what was granted, or why not.</summary>
    public void Request(Numbered request, Action<Message?, BattleSyncException?> onAnswer)
    {
        var failure = Failure;
        try
        {
            request.Request = ++lastRequest;
            ReleaseModMessages(Clock.Now, all: request is Announce); // those that wait are for the lobby that it leaves
            Send(request);
        }
        catch (ArgumentException wrong) // often a player's own text
        {
            failure = new BattleSyncException(wrong is ArgumentOutOfRangeException ? Reasons.TooLarge : Reasons.Malformed, wrong.Message);
        }
        if (failure is null)
        {
            awaited[request.Request] = onAnswer;
            return;
        }
        onAnswer(null, new BattleSyncException(failure.Reason, failure.Message, failure.InnerException));
    }

    /// <summary>Makes a request for the game, and needs no gate. Its note runs with the gate, in the server's order.</summary>
    public Task<TResult> Ask<TReply, TResult>(Numbered request, Func<TReply, TResult> note) where TReply : Message
    {
        lock (Gate)
        {
            var promise = Promise<TResult>();
            Request(request, (answer, failure) =>
            {
                if (answer is TReply reply)
                {
                    var result = note(reply);
                    promise.Keep(() => result);
                    return;
                }
                promise.Break(failure ?? BattleSyncException.Senseless());
            });
            return promise.Task;
        }
    }

    /// <summary>Is Ask for a request that yields nothing.</summary>
    public Task Do(Numbered request, System.Action? note = null) => Ask<Reply, bool>(request, _ =>
    {
        note?.Invoke();
        return true;
    });

    protected void Send(byte[] message, Lane lane)
    {
        if (Failure is null)
        {
            outbox.Add((lane, message));
            FlushSoon(Clock.Now);
        }
    }

    protected bool Awaits(uint request) => awaited.ContainsKey(request);

    /// <summary>Is Send for the link's own thread, and works after the game has closed the link.</summary>
    protected void SendOn(Connection connection, Message message, Lane lane) => connection.Send(lane, Encode(message));

    /// <summary>Returns whether the message was a reply.</summary>
    private bool TakeReply(Message message)
    {
        uint request = message switch { Numbered numbered => numbered.Request, Outcome outcome => outcome.Ticket.Request, _ => 0 };
        if (awaited.TryGetValue(request, out var onAnswer))
        {
            awaited.Remove(request);
            var refusal = message is Reply { Reason.Length: > 0 } reply ? new BattleSyncException(reply.Reason, reply.Detail) : null;
            onAnswer(refusal is null ? message : null, refusal);
        }
        return request != 0;
    }

    private void FailRequests(BattleSyncException cause, uint except = 0)
    {
        var unanswered = awaited.Where(request => request.Key != except).OrderBy(request => request.Key).ToList();
        unanswered.ForEach(request => awaited.Remove(request.Key));
        unanswered.ForEach(request => request.Value(null, cause));
    }
}
