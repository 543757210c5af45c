using BattleSync.Agents;
using BattleSync.Scenes;

namespace BattleSync;

// What agents have in their slots, and what lies on the ground.
public sealed partial class Battle<TAgent>
{
    /// <summary>
    /// Puts a weapon into an agent's slot, or with the default empties it. It also sets the ammunition and the usage.
    /// It may be called on every frame: only a change is sent. A shield that is the same item keeps its health.
    /// </summary>
    /// <remarks>Call it before a stance that wields the slot. After a refusal, <see cref="BattleHandler{TAgent}.SetWeapon"/> undoes it.</remarks>
    public void Equip(TAgent agent, int slot, in Weapon weapon)
    {
        var own = table.Find(agent);
        if (own is null or { Mover: null, Mirror: not null })
        {
            return;
        }
        if (!Weapon.IsSlot(slot))
        {
            RefuseSlot(own, Subject.Equip, slot);
        }
        else if (own.Mover is null) // it is sent once the agent has been fielded
        {
            own.Weapons[slot] = weapon;
        }
        else if (weapon.WithWearOf(own.Weapons[slot]) != own.Weapons[slot])
        {
            lock (link.Gate)
            {
                own.Weapons[slot] = link.Equip(own.Mover, slot, weapon);
            }
        }
    }

    /// <summary>Takes the weapon out of an agent's slot, and lays it down within 10 m. For one that falls, call it from <see cref="BattleHandler{TAgent}.Remove(TAgent, Fate)"/>.</summary>
    public void DropWeapon(TAgent agent, int slot, Drop drop)
    {
        if (table.Find(agent)?.Mover is { } mover)
        {
            var message = (drop ?? throw new ArgumentNullException(nameof(drop))).ToWire();
            (message.Agent, message.Slot, message.Weapon) = (mover.Agent.Index, Weapon.OptionalSlot(slot), new());
            link.Locked(() => link.Drop(message));
        }
    }

    /// <summary>Lays loot down anywhere.</summary>
    public void PutDrop(Drop drop) => Play(() => link.Drop((drop ?? throw new ArgumentNullException(nameof(drop))).ToWire()));

    /// <summary>Claims a drop for an agent within 4 m of it. Of all claims to it, one wins. A weapon goes into the slot, in place of what was there.</summary>
    public void PickUp(TAgent agent, DropId drop, int slot = 0)
    {
        if (table.Find(agent)?.Mover is { } mover)
        {
            link.Locked(() => link.PickUp(mover.Agent.Index, drop.Value, Weapon.WireSlot(slot)));
        }
    }

    /// <summary>Is for a call that may come on every frame, so the server is not asked, and the game is told once for each agent.</summary>
    private void RefuseSlot(Listing<TAgent> own, Subject subject, int slot)
    {
        if (own.Mover is null || own.RefusedSlot == (subject, slot))
        {
            return;
        }
        own.RefusedSlot = (subject, slot);
        lock (link.Gate)
        {
            link.RefuseHere(subject, own.Mover.Agent.Index, Reasons.Malformed, (uint)slot, slot, Wire.Limits.MaxWeapons - 1);
        }
    }

    private void OnDrop(Wire.Drop drop)
    {
        if (Weapon.SlotOf(drop.Slot) is { } slot && table.Find(drop.Agent) is { } listing)
        {
            TellWeapon(listing, slot, default);
        }
        Tell(() => handler.OnDropped(link.Locked(() => link.Describe(drop))));
    }

    private void OnDropTaken(Wire.Drop taken, Wire.PickUp by)
    {
        var (drop, listing) = (link.Locked(() => link.Describe(taken)), by.By == 0 ? null : table.Find(by.Agent));
        if (listing is not null && drop.Weapon != default && by.Slot < listing.Weapons.Length)
        {
            TellWeapon(listing, by.Slot, drop.Weapon);
        }
        Tell(() => handler.OnPickedUp(drop, new ClientId(by.By), listing?.Agent));
    }

    /// <summary>The news of an own agent may be older than the game's last word, so the link's present state stands in for it.</summary>
    private void TellWeapon(Listing<TAgent> listing, int slot, Weapon weapon)
    {
        if (listing.Mover is { } mover)
        {
            lock (link.Gate)
            {
                weapon = mover.IsOver ? weapon : mover.Agent.WeaponIn(slot);
            }
        }
        if (listing.Weapons[slot] != weapon)
        {
            listing.Weapons[slot] = weapon;
            Tell(() => handler.SetWeapon(listing.Agent, slot, weapon));
        }
    }

    /// <summary>Gives the game a weapon that a stance wields, if the news of it is still waiting for the next Poll.</summary>
    private void TellWielded(Listing<TAgent> listing, int? hand)
    {
        if (hand is not { } slot || listing.Weapons[slot] != default)
        {
            return;
        }
        Weapon present;
        lock (link.Gate)
        {
            present = listing.Mirror!.WeaponIn(slot);
        }
        if (present != default)
        {
            TellWeapon(listing, slot, present);
        }
    }

    /// <summary>Needs the gate. It sends what the game has given an agent while that was being fielded.</summary>
    private void AdoptWeapons(Listing<TAgent> own, Mover mover)
    {
        for (int slot = 0; slot < own.Weapons.Length; slot++)
        {
            link.Equip(mover, slot, own.Weapons[slot]);
        }
    }
}
