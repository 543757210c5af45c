using BattleSync.Agents;
using BattleSync.Links;
using BattleSync.Motion;
using BattleSync.Scenes;
using BattleSync.Stances;
using BattleSync.Transport;

namespace BattleSync;

// Telling the handler what has happened. Each listing is brought up to date before the handler hears, since that may throw.
public sealed partial class Battle<TAgent>
{
    /// <summary>Actions that the view has yet to reach, as they came.</summary>
    private readonly List<Wire.Action> heldActions = [];
    private readonly HandlerFaults faults = new();
    private readonly Fallen fallen = new();

    /// <summary>Whom the latest claims were made on, by their numbers.</summary>
    private readonly (uint Claim, uint? Victim)[] claimedVictims = new (uint, uint?)[1024];

    object? IBattle.Find(uint index) => table.Find(index)?.Agent;

    void IBattle.Deliver(Notice notice)
    {
        switch (notice)
        {
            case Heard(Wire.Action action): heldActions.Add(action); break;
            case Heard(Wire.Damage damage): OnDamage(damage); break;
            case Heard(Wire.Refusal refusal): OnRefusal(refusal); break;
            case Heard(Wire.Drop drop): OnDrop(drop); break;
            case Heard(Wire.Muster call): OnMuster(call); break;
            case Heard(Wire.Proposed proposal): OnProposed(proposal); break;
            case DropTaken(var drop, var by): OnDropTaken(drop, by); break;
            case Appeared(var mirror, var info): OnAppeared(mirror, info); break;
            case RosterRefused(var answer): OnRosterRefused(answer); break;
            case WaveAnswer(var wave, var answer): OnWaveAnswered(wave, answer); break;
            case ObjectChange { Object: var acquired }: Tell(() => handler.ShowObject(acquired.Id, acquired.PoseInGame)); break;
            case Ended ended: End(ended.Cause); break;
            case Heard(Wire.Mount mount) when table.Find(mount.Rider) is { } rider: TellMount(rider, mount.On ? mount.Horse : null); break;
            case Dressed(var index, var visuals) when table.Find(index) is { } listing: handler.Dress(listing.Agent, visuals); break;
            case Described(var index, var info) when table.Find(index) is { } listing: OnDescribed(listing, info); break;
            case OwnerChange(var index, var mover) when table.Find(index) is { } listing: OnOwnerChange(listing, mover); break;
            case OwnerChange(var index, not null): unspawned.Add(index); break;
            case Corrected corrected when table.Find(corrected.Index) is { } listing: OnCorrected(listing, corrected); break;
            case Rearmed(var index, var slot, var weapon) when table.Find(index) is { } listing: TellWeapon(listing, slot, weapon); break;
            case Gone(var index, var fate, var blow) when table.Find(index) is { } listing: OnGone(listing, fate, blow); break;
        }
        faults.PassOn();
    }

    void IBattle.PlayWhatIsDue()
    {
        if (over is null)
        {
            PlayStances();
            ReportUnspawned();
        }
        ReleaseActions(null);
        faults.PassOn();
    }

    private void Tell(Action call)
    {
        if (!link.IsClosed) // the handler may have left in an earlier call
        {
            faults.Catch(call);
        }
    }

    /// <summary>Plays the actions that are due or, before what they lead to, all of one agent's.</summary>
    private void ReleaseActions(uint? ofAgent)
    {
        const double longestHoldS = 1;
        if (heldActions.Count == 0)
        {
            return;
        }
        Moment view;
        lock (link.Gate)
        {
            view = link.PresentView;
        }
        for (int i = 0; i < heldActions.Count; i++)
        {
            var action = heldActions[i];
            double lateS = view.Since(action.Tick) / link.TickRateHz;
            if (ofAgent is null ? lateS is >= 0 or < -longestHoldS : action.Agent == ofAgent)
            {
                heldActions.RemoveAt(i--);
                if (table.Find(action.Agent) is { } listing)
                {
                    TellAction(listing, action, Clock.Seconds(Math.Max(lateS, 0)));
                }
            }
        }
    }

    private void OnAppeared(MirrorAgent mirror, AgentInfo info)
    {
        var mount = table.Find(info.MountIndex);
        lock (link.Gate) // its announcement may have been long on its way, or waited for the game
        {
            info.Pose = link.ShownPoseOf(mirror) ?? info.Pose;
        }
        TAgent? spawned = null;
        faults.Catch(() => spawned = handler.Spawn(info, mount?.Agent));
        if (spawned is { } agent)
        {
            var listing = new Listing<TAgent>(agent, info.Health, info.Stance, info.Weapons) { Mount = mount };
            table.Add(listing);
            table.Bind(listing, mirror, null);
            CatchUpStance(listing);
        }
        else
        {
            unspawned.Add(mirror.Index);
        }
    }

    private void OnDescribed(Listing<TAgent> listing, AgentInfo info)
    {
        TellHealth(listing, info.Health);
        for (int slot = 0; slot < listing.Weapons.Length; slot++)
        {
            TellWeapon(listing, slot, info.Weapons.ElementAtOrDefault(slot));
        }
        TellMount(listing, info.MountIndex);
    }

    private void OnOwnerChange(Listing<TAgent> listing, Mover? mover)
    {
        bool wasOwn = listing.Mover is not null;
        ReleaseActions(listing.Mirror!.Index);
        if (mover is not null && !wasOwn)
        {
            TellStance(listing, link.Locked(() => mover.Stance.State.At(link.Now, link.TickRateHz)));
        }
        table.Refile(listing, mover, mover is null ? null : listing.Leaving);
        if (mover is null)
        {
            if (wasOwn)
            {
                Tell(() => handler.HandOver(listing.Agent));
            }
            CatchUpStance(listing);
            return;
        }
        lock (link.Gate)
        {
            (listing.Pose, mover.IsSampling) = (link.InScene(mover.Pose), true); // poses from before the game had heard would be judged by this one
            AdoptStance(listing, Parts.All);
        }
        if (listing.Leaving is { } fate)
        {
            Withdraw(listing, fate);
        }
        else
        {
            Tell(() => handler.Place(listing.Agent, in listing.Pose));
        }
        if (!wasOwn)
        {
            Tell(() => handler.TakeOver(listing.Agent));
        }
    }

    private void OnCorrected(Listing<TAgent> listing, Corrected corrected)
    {
        var (correction, subject, mover, relocations, connection) = corrected;
        lock (link.Gate)
        {
            if (mover != listing.Mover || mover.IsOver || relocations != mover.Relocations || connection != link.Connections || listing.Leaving is not null)
            {
                return;
            }
            var back = link.InScene(Sample.PoseOf(correction.To));
            listing.Pose = link.InScene(mover.Pose) with { Position = back.Position, Deck = back.Deck };
            link.Move(mover, listing.Pose);
            mover.Restart(correction.Epoch);
        }
        Tell(() => handler.Place(listing.Agent, in listing.Pose));
        TellRefusal(listing, new Refusal(subject, correction.Reason, correction.Value, correction.Limit) { By = CreditOf(corrected.Index) });
    }

    /// <summary>The handler hears while the agent is listed, so that it can drop its weapons.</summary>
    private void OnGone(Listing<TAgent> listing, Fate fate, Wire.Blow? blow)
    {
        ReleaseActions(listing.Mirror!.Index);
        if (blow is null)
        {
            Tell(() => handler.Remove(listing.Agent, fate));
        }
        else
        {
            Tell(() => handler.Remove(listing.Agent, fate, new KillingBlow<TAgent>(blow, table.Find(blow.Killer)?.Agent, CreditOf(blow.Killer), LatenessOf(blow.Tick))));
        }
        fallen.Add(listing.Mirror);
        table.Remove(listing);
    }

    private BlowCredit CreditOf(uint index) => table.Find(index)?.Mirror is { } mirror ? BlowCredit.Of(mirror) : fallen.CreditOf(index);

    private TimeSpan LatenessOf(uint tick)
    {
        lock (link.Gate)
        {
            return Clock.Seconds(link.PresentView.Since(tick) / link.TickRateHz);
        }
    }

    private void OnDamage(Wire.Damage damage)
    {
        ReleaseActions(damage.Attacker);
        var victim = damage.Object == 0 ? table.Find(damage.Victim) : null;
        if (victim is not null && Weapon.SlotOf(damage.Shield) is { } slot)
        {
            TellWeapon(victim, slot, victim.Weapons[slot] with { ShieldHealth = damage.Health });
        }
        else if (victim is not null)
        {
            TellHealth(victim, damage.Health);
        }
        Tell(() => handler.OnHit(new AcceptedHit<TAgent>(damage, table.Find(damage.Attacker)?.Agent, victim?.Agent, CreditOf(damage.Attacker), LatenessOf(damage.Tick))));
    }

    private void OnRefusal(Wire.Refusal refusal)
    {
        var listing = (Subject)refusal.Subject is Subject.SceneObject or Subject.TimeScale ? null : table.Find(refusal.Agent);
        if ((Subject)refusal.Subject == Subject.Mount && !refusal.Observed && listing is not null)
        {
            Tell(() => handler.SetMount(listing.Agent, listing.Mount is { IsListed: true } horse ? horse.Agent : null));
        }
        var (claim, victim) = claimedVictims[refusal.Claim % claimedVictims.Length];
        bool isHit = (Subject)refusal.Subject == Subject.Hit;
        TellRefusal(listing, new Refusal(refusal)
        {
            By = listing is not null || isHit ? Known(refusal.Agent) : null,
            Victim = isHit && claim == refusal.Claim ? Known(victim) : null,
        });

        BlowCredit? Known(uint? index) => index is { } some && CreditOf(some) is var credit && credit != BlowCredit.Unknown ? credit : null;
    }

    private void TellRefusal(Listing<TAgent>? listing, Refusal refusal)
    {
        link.Diary.NoteRefusal(refusal);
        Tell(() => handler.OnRefused(listing?.Agent, refusal));
    }

    private void TellAction(Listing<TAgent> listing, Wire.Action action, TimeSpan lateness)
    {
        Pose pose;
        lock (link.Gate)
        {
            pose = link.InScene(Sample.PoseOf(action.At));
        }
        Tell(() => handler.OnAction(listing.Agent, new AgentAction(action, pose, lateness)));
    }

    private void TellHealth(Listing<TAgent> listing, int health)
    {
        if (listing.Health != health)
        {
            listing.Health = health;
            Tell(() => handler.SetHealth(listing.Agent, health));
        }
    }

    private void TellMount(Listing<TAgent> rider, uint? horseIndex)
    {
        var horse = table.Find(horseIndex);
        if (horse != (rider.Mount is { IsListed: true } ? rider.Mount : null))
        {
            rider.Mount = horse;
            Tell(() => handler.SetMount(rider.Agent, horse?.Agent));
        }
    }
}
