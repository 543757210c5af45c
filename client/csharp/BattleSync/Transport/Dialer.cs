using System.Threading;
using BattleSync.Ways;

namespace BattleSync.Transport;

/// <summary>One call of Endpoint.Dial: handshakes and hellos on the caller's thread, until one is answered or time is up.</summary>
internal sealed class Dialer(Endpoint endpoint, Route route, TimeSpan patience, CancellationToken cancel)
{
    private const int MaxWaitingReplies = 8;

    private readonly TimeSpan startedAt = Clock.Now;
    private readonly object gate = new();
    private readonly Queue<byte[]> replies = new();
    private ulong attemptId;
    private bool woken;

    public Connection Dial(Func<Connection, byte[]> hello, out byte[] reply)
    {
        using CancellationTokenRegistration registration = cancel.Register(Wake);
        while (true)
        {
            ThrowIfOver();
            if (route.Present is not { } way)
            {
                Sleep(route.FinalRefusal() is { } refusal ? throw refusal : Wayfinder.QuickBeat);
            }
            else if (AgreeKeys(way) is { } agreement && endpoint.Open(agreement, route, way) is { } connection && Greet(connection, hello) is { } answer)
            {
                route.Pin(agreement.ServerKey.Fingerprint);
                reply = answer;
                return connection;
            }
        }
    }

    /// <summary>Takes a copy of a handshake datagram, if it answers the present attempt. The reader thread calls it.</summary>
    public void Offer(byte[] datagram, int size)
    {
        lock (gate)
        {
            if (LittleEndian.Read64(datagram, 1) == attemptId && replies.Count < MaxWaitingReplies)
            {
                replies.Enqueue([.. datagram.Take(size)]);
                Wake();
            }
        }
    }

    public void Wake()
    {
        lock (gate)
        {
            woken = true;
            Monitor.Pulse(gate);
        }
    }

    private Agreement? AgreeKeys(Candidate way)
    {
        var handshake = Handshake.Fresh();
        lock (gate)
        {
            attemptId = handshake.AttemptId;
            replies.Clear();
        }
        try
        {
            return Exchange(way, handshake.Probe(), DatagramType.Cookie) is { } cookie
                && Exchange(way, handshake.AnswerCookie(cookie, route.Fingerprint), DatagramType.Response) is { } response
                ? handshake.ReadResponse(response)
                : null;
        }
        catch (DialException refusal) when (refusal.Ending is Ending.WrongServer or Ending.WrongVersion)
        {
            route.NoteRefusal(way, refusal);
            return null;
        }
    }

    /// <summary>Repeats a request until a reply of the wanted type comes. Returns null if none does, or if the way changes, since a cookie is good for only one.</summary>
    private byte[]? Exchange(Candidate way, byte[] request, DatagramType wanted)
    {
        TimeSpan askedAt = Clock.Now, resendAt = askedAt, giveUpAt = askedAt + TransportLimits.HandshakeStep;
        for (TimeSpan now = resendAt; now < giveUpAt && route.Present == way; now = Clock.Now)
        {
            ThrowIfOver();
            if (now - askedAt > Route.DoubtAfter)
            {
                route.Doubt(now);
            }
            if (now >= resendAt)
            {
                way.Send(request, request.Length);
                resendAt = now + TransportLimits.HandshakeResend;
            }
            Sleep(resendAt - now);
            while (TakeReply() is { } reply)
            {
                if (Handshake.Is(wanted, reply))
                {
                    return reply;
                }
                if (Handshake.RefusalIn(reply, fingerprint: null) is { } refusal)
                {
                    throw refusal;
                }
            }
        }
        return null;
    }

    /// <summary>Returns the server's first message. With none, it drops the connection.</summary>
    private byte[]? Greet(Connection connection, Func<Connection, byte[]> hello)
    {
        byte[]? answer = null;
        connection.Arrived = Wake;
        connection.RefusesState = true;
        try
        {
            connection.Send(Lane.Events, hello(connection));
            return answer = AwaitAnswer(connection);
        }
        finally
        {
            connection.Arrived = null;
            connection.RefusesState = false;
            if (answer is null)
            {
                connection.Drop(); // a goodbye would say that there is no next attempt
            }
        }
    }

    private byte[]? AwaitAnswer(Connection connection)
    {
        for (TimeSpan giveUpAt = Clock.Now + TransportLimits.HandshakeStep; ; Sleep(TransportLimits.FlushInterval))
        {
            ThrowIfOver();
            connection.Receive();
            if (connection.TryTakeMessage(Lane.Events, out ArraySegment<byte> answer))
            {
                return [.. answer];
            }
            connection.Flush(Clock.Now);
            if (connection.Ending == Ending.Goodbye)
            {
                throw new DialException(Ending.Goodbye, "The server turned the connection down.", connection.GoodbyeReason);
            }
            // A server that has answered nothing has forgotten us.
            if (connection.Ending != Ending.None || (!connection.HasHeard && Clock.Now > giveUpAt))
            {
                return null;
            }
        }
    }

    private byte[]? TakeReply()
    {
        lock (gate)
        {
            return replies.Count > 0 ? replies.Dequeue() : null;
        }
    }

    private void Sleep(TimeSpan longest)
    {
        longest = Durations.Min(longest, patience - (Clock.Now - startedAt));
        lock (gate)
        {
            if (!woken && longest > TimeSpan.Zero)
            {
                Monitor.Wait(gate, (int)Math.Ceiling(longest.TotalMilliseconds));
            }
            woken = false;
        }
    }

    private void ThrowIfOver()
    {
        cancel.ThrowIfCancellationRequested();
        if (endpoint.Socket.IsClosed)
        {
            throw new OperationCanceledException("The socket was closed.");
        }
        if (Clock.Now - startedAt >= patience)
        {
            throw new DialException(Ending.Timeout, route.ExplainSilence());
        }
    }
}
