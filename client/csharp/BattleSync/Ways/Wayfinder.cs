using System.Net;
using BattleSync.Transport;

namespace BattleSync.Ways;

/// <summary>Probes all of a server's addresses at once, and chooses among those that answer. It has no thread, lock or clock.</summary>
internal sealed class Wayfinder(UdpSocket socket, TimeSpan startedAt)
{
    /// <summary>Ways are probed each QuickBeat for QuickFor after a change, and then each SlowBeat.</summary>
    public static readonly TimeSpan QuickBeat = TimeSpan.FromMilliseconds(200);
    private static readonly TimeSpan SlowBeat = TimeSpan.FromSeconds(1), QuickFor = TimeSpan.FromSeconds(10);

    /// <summary>A way that answers probes, and yet has been in doubt for ShunAfter, gives way to any other for ShunFor.</summary>
    private static readonly TimeSpan ShunAfter = TimeSpan.FromSeconds(2.5), ShunFor = TimeSpan.FromSeconds(30);

    private TimeSpan changedAt = startedAt;
    private TimeSpan? doubtSince, probedAt;

    public List<Candidate> Candidates { get; } = [];

    public Candidate? Chosen { get; set; }

    public string? Fingerprint { get; set; }

    public bool IsSearching => Chosen is null || doubtSince is not null;

    /// <summary>Is null unless something else has answered at every address.</summary>
    public DialException? Refusal => Candidates.TrueForAll(c => c.Refusal is not null) ? Candidates.FirstOrDefault()?.Refusal : null;

    /// <summary>Takes what one of the join string's ways has resolved to. The chosen address stays while it has not refused.</summary>
    public void SetAddresses(int of, bool isRelay, IPEndPoint[] addresses)
    {
        Remove(c => c.Of == of && !addresses.Contains(c.Address) && c != Chosen && c.Way != Way.Punched);
        foreach (var address in addresses.Where(address => !Has(address) && socket.CanReach(address)))
        {
            Add(address, isRelay ? Way.Relayed : Way.Direct, of);
            probedAt = null;
        }
    }

    public void SetDoubt(bool isInDoubt, TimeSpan now)
    {
        if (!isInDoubt)
        {
            doubtSince = null;
        }
        else if (doubtSince is null)
        {
            (doubtSince, changedAt, probedAt) = (now, now, null);
        }
    }

    /// <summary>Sends what is due, and returns when to call it again, if there is a need.</summary>
    public TimeSpan? Beat(TimeSpan now)
    {
        if (!IsSearching && !Chosen!.IsDetour)
        {
            return null;
        }
        var interval = now - changedAt < QuickFor ? QuickBeat : SlowBeat;
        if (probedAt is null || now - probedAt >= interval)
        {
            probedAt = now;
            foreach (var c in Candidates)
            {
                // From the tunnel, the relay may still give a punched way.
                if (c.Way == Way.Relayed && (IsSearching || c == Chosen || Chosen!.Way == Way.Tunnelled))
                {
                    Call(c);
                }
                if (!c.IsDetour || IsSearching && (c.Way == Way.Tunnelled || c.Status == RelayStatus.Granted))
                {
                    Probe(c);
                }
            }
        }
        return probedAt + interval;
    }

    public void TakeReply(byte[] reply, TimeSpan now)
    {
        if (Candidates.Find(c => LittleEndian.Read64(c.Id, 0) == LittleEndian.Read64(reply, 1)) is not { } candidate)
        {
            return;
        }
        if (candidate.Way == Way.Relayed && Rendezvous.IsAnswer(reply))
        {
            TakeAnswer(candidate, reply);
        }
        else if (candidate.Way == Way.Relayed && Rendezvous.IsChallenge(reply) && !Rendezvous.CookieIn(reply).SequenceEqual(candidate.Cookie))
        {
            candidate.Cookie = Rendezvous.CookieIn(reply);
            Call(candidate);
        }
        else if (Handshake.RefusalIn(reply, Fingerprint) is { } refusal)
        {
            NoteRefusal(candidate, refusal);
        }
        else if (Handshake.Is(DatagramType.Cookie, reply))
        {
            (candidate.Refusal, candidate.AnsweredAt) = (null, now);
            Consider(candidate, now);
        }
    }

    public void NoteRefusal(Candidate candidate, DialException refusal)
    {
        candidate.Refusal = refusal;
        Chosen = candidate == Chosen && IsSearching ? null : Chosen;
    }

    private static void Probe(Candidate candidate)
    {
        byte[] probe = Handshake.Probe(candidate.Id);
        candidate.Send(probe, probe.Length);
    }

    private void Call(Candidate relay)
    {
        byte[] call = Rendezvous.Call(relay.Id, relay.Cookie, Fingerprint ?? "");
        relay.Send(call, call.Length);
    }

    private bool Has(IPEndPoint address) => Candidates.Exists(c => address.Equals(c.Address));

    private Candidate Add(IPEndPoint address, Way way, int of)
    {
        var to = socket.Prepare(address);
        Candidates.Add(new(way, address, of, (datagram, size) => socket.Send(datagram, size, to)));
        return Candidates[Candidates.Count - 1];
    }

    private void Remove(Predicate<Candidate> isGone)
    {
        Candidates.RemoveAll(isGone);
        Chosen = Candidates.Contains(Chosen!) ? Chosen : null;
    }

    private void TakeAnswer(Candidate relay, byte[] answer)
    {
        bool wasOpen = relay.Status == RelayStatus.Granted;
        (relay.Cookie, relay.Status) = (Rendezvous.CookieIn(answer), Rendezvous.StatusIn(answer));
        if (relay.Status != RelayStatus.Granted)
        {
            return;
        }
        if (Rendezvous.ServerIn(answer) is var server && !Has(server) && socket.CanReach(server))
        {
            Remove(c => c == relay.Punched);
            Probe(relay.Punched = Add(server, Way.Punched, relay.Of));
        }
        if (!wasOpen)
        {
            Probe(relay);
        }
    }

    /// <summary>Moves to a way that has just answered, if that is better.</summary>
    private void Consider(Candidate candidate, TimeSpan now)
    {
        if (Chosen is { } old)
        {
            bool isBetter = doubtSince is { } since
                ? old.AnsweredAt < since || now - since > ShunAfter
                : old.IsDetour && !candidate.IsDetour && now >= candidate.ShunnedUntil;
            if (old == candidate || !isBetter)
            {
                return;
            }
            old.ShunnedUntil = old.AnsweredAt >= doubtSince ? now + ShunFor : old.ShunnedUntil;
        }
        (Chosen, changedAt, doubtSince) = (candidate, now, doubtSince is null ? null : now); // it has its own time to prove itself
    }
}
