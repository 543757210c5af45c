using BattleSync.Wire;

namespace BattleSync.Links;

/// <summary>Holds notices for a game that may stand still for minutes. When many wait, condense returns fewer that add up to the same state.</summary>
internal sealed class NoticeQueue(object gate, Func<List<Notice>, IEnumerable<Notice>> condense)
{
    /// <summary>Some 20 s of a full battle.</summary>
    public const int CondenseAt = 16384;

    private const int MaxWaitingBytes = 16 << 20;

    private List<Notice> taken = [];
    private int nextTaken, pushed, pushedBytes;

    /// <summary>Those that the game has not begun on. It needs the gate.</summary>
    public List<Notice> Waiting { get; private set; } = [];

    /// <summary>Needs the gate.</summary>
    public void Push(Notice notice)
    {
        Waiting.Add(notice);
        (pushed, pushedBytes) = (pushed + 1, pushedBytes + notice.SizeBytes);
    }

    /// <summary>Needs the gate, and a moment when the link's state is what its notices add up to.</summary>
    public void CondenseIfLong()
    {
        if (pushed >= CondenseAt || pushedBytes >= MaxWaitingBytes)
        {
            (Waiting, pushed, pushedBytes) = ([.. condense(WithoutOldMessages(Waiting))], 0, 0);
        }
    }

    /// <summary>Runs on the game's thread, without the gate. If deliver throws, the next call goes on after that notice.</summary>
    public void Deliver(Action<Notice> deliver)
    {
        DeliverTaken(deliver);
        lock (gate)
        {
            (Waiting, taken, pushed, pushedBytes) = (taken, Waiting, 0, 0);
        }
        DeliverTaken(deliver);
    }

    /// <summary>Bounds the notices that nothing later makes up for.</summary>
    private static List<Notice> WithoutOldMessages(List<Notice> notices)
    {
        var kept = new List<Notice>();
        int count = 0, sizeBytes = 0, missed = 0;
        foreach (var notice in Enumerable.Reverse(notices))
        {
            bool isMessage = notice is Heard(Wire.ModMessage or Undelivered or Wire.Award or Command or Unspawned);
            if (isMessage)
            {
                count++;
                sizeBytes += notice.SizeBytes;
            }
            if (notice is Missed earlier)
            {
                missed += earlier.Count;
            }
            else if (isMessage && (count > CondenseAt || sizeBytes > MaxWaitingBytes))
            {
                missed++;
            }
            else
            {
                kept.Add(notice);
            }
        }
        if (missed > 0)
        {
            kept.Add(new Missed(missed));
        }
        kept.Reverse();
        return kept;
    }

    private void DeliverTaken(Action<Notice> deliver)
    {
        while (nextTaken < taken.Count)
        {
            deliver(taken[nextTaken++]);
        }
        taken.Clear();
        nextTaken = 0;
    }
}
