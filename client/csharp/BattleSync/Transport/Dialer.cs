using System.Net;
using System.Threading;

namespace BattleSync.Transport;

/// <summary>One call of Endpoint.Dial: handshakes and hellos on the caller's thread, until one is answered or time is up.</summary>
internal sealed class Dialer(Endpoint endpoint, IPEndPoint server, TimeSpan patience, CancellationToken cancel)
{
    private const int MaxWaitingReplies = 8;

    private readonly TimeSpan startedAt = Clock.Now;
    private readonly EndPoint address = endpoint.Socket.Prepare(server);
    private readonly object gate = new();
    private readonly Queue<byte[]> replies = new();
    private ulong attemptId;
    private bool woken;

    public Connection Dial(string? fingerprint, Func<Connection, byte[]> hello, out byte[] reply)
    {
        using CancellationTokenRegistration registration = cancel.Register(Wake);
        while (true)
        {
            if (AgreeKeys(fingerprint) is { } agreement && endpoint.Open(agreement, address) is { } connection && Greet(connection, hello) is { } answer)
            {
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

    private Agreement? AgreeKeys(string? fingerprint)
    {
        var handshake = Handshake.Fresh();
        lock (gate)
        {
            attemptId = handshake.AttemptId;
            replies.Clear();
        }
        return Exchange(handshake.Probe(), DatagramType.Cookie) is { } cookie
            && Exchange(handshake.AnswerCookie(cookie, fingerprint), DatagramType.Response) is { } response
            ? handshake.ReadResponse(response)
            : null;
    }

    /// <summary>Repeats a request until a reply of the wanted type comes. Returns null if none does.</summary>
    private byte[]? Exchange(byte[] request, DatagramType wanted)
    {
        TimeSpan resendAt = Clock.Now, giveUpAt = resendAt + TransportLimits.HandshakeStep;
        for (TimeSpan now = resendAt; now < giveUpAt; now = Clock.Now)
        {
            ThrowIfOver();
            if (now >= resendAt)
            {
                endpoint.Socket.Send(request, request.Length, address);
                resendAt = now + TransportLimits.HandshakeResend;
            }
            Sleep(resendAt - now);
            while (TakeReply() is { } reply)
            {
                if (Handshake.Is(wanted, reply))
                {
                    return reply;
                }
                if (Handshake.Is(DatagramType.WrongVersion, reply))
                {
                    throw Handshake.ExplainWrongVersion(reply);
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
            throw new DialException(Ending.Timeout, $"No answer from {server} (is the server running, and its UDP port open?)");
        }
    }
}
